"""Boundary tracings: telling them from class masks, and the grains between their lines."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmmetallo.labels.objects import id_areas

_LEAST_GRAIN = 4  # pixels; where thin lines cross they enclose a pixel or two
_SURELY_LINES = 0.35  # a phase with less of the area than this is the lines, however broken
_LEAST_CELLS = 4


def line_phase(binary: np.ndarray) -> np.ndarray:
    """Of a tracing's two phases the lines: the scarce one, or else that in fewer pieces."""
    scarce = binary if 2 * np.count_nonzero(binary) <= binary.size else ~binary
    if np.count_nonzero(scarce) < _SURELY_LINES * scarce.size:
        return scarce
    return min(scarce, ~scarce, key=lambda phase: len(_areas(phase, connectivity=8)))


def grains_between(lines: np.ndarray, least_area: int | None = None) -> np.ndarray:
    """An id image of the grains, each grown to the middle of the lines around it.

    Regions under `least_area` are no grains. By default that is the square of the lines' width,
    which is more than the slivers that a pen leaves where it passes twice.
    """
    skeleton = _skeleton(lines)
    width = int(lines.sum()) / max(int(skeleton.sum()), 1)
    if least_area is None:
        least_area = max(_LEAST_GRAIN, round(width**2))
    cells = _cells(~lines, least_area)
    plugs = _gap_plugs(skeleton, width)
    if plugs.any():
        # A plug must not make a grain of the corner that it cuts off.
        least_part = max(least_area, round((2 * width + 4) ** 2))
        cells = _divided(cells, _cells(~lines & ~plugs, least_part))
    return grown(cells)


def grown(ids: np.ndarray) -> np.ndarray:
    """Every pixel without an id takes that of the nearest object."""
    is_open = ids == 0
    if is_open.all():
        return ids
    nearest = cv2.distanceTransformWithLabels(
        is_open.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    return np.insert(ids[~is_open], 0, 0)[nearest]  # OpenCV counts those pixels from 1, by rows


@dataclass(frozen=True)
class Network:
    """A phase that parts a picture into cells."""

    share: float  # of the picture's area
    cells: int
    is_even: bool  # as wide everywhere as a pen draws, and unlike a phase on grain boundaries


def network_of(phase: np.ndarray) -> Network | None:
    """None unless the phase hangs together and parts the rest, leaving no cell most of it."""
    cells, pieces = _areas(~phase, connectivity=4), _areas(phase, connectivity=8)
    cells = cells[cells >= _LEAST_GRAIN]
    if len(cells) < _LEAST_CELLS or cells.max() > 0.6 * cells.sum():
        return None
    if pieces.max() < 0.5 * pieces.sum():
        return None
    depths = cv2.distanceTransform(phase.view(np.uint8), cv2.DIST_L2, 5)[_skeleton(phase)]
    low, median, high, highest = np.percentile(depths, [25, 50, 85, 98])
    is_even = high - low <= max(0.9, 0.4 * median) and highest <= 1.7 * median + 1
    return Network(float(phase.mean()), len(cells), bool(is_even))


def _skeleton(lines: np.ndarray) -> np.ndarray:
    from skimage.morphology import skeletonize  # slow to import

    return skeletonize(lines)


def _areas(phase: np.ndarray, connectivity: int) -> np.ndarray:
    stats = cv2.connectedComponentsWithStats(phase.view(np.uint8), connectivity=connectivity)[2]
    return stats[1:, cv2.CC_STAT_AREA]


def _cells(inside: np.ndarray, least_area: int) -> np.ndarray:
    """The 4-connected regions that are large enough: a thin diagonal line parts only those."""
    _, ids, stats, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8), connectivity=4)
    ids[np.take(stats[:, cv2.CC_STAT_AREA] < least_area, np.asarray(ids, np.int32))] = 0
    return ids


def _gap_plugs(skeleton: np.ndarray, width: float) -> np.ndarray:
    """A disc on each loose end of a line, which bridges about a line's width and two pixels."""
    neighbours = cv2.boxFilter(skeleton.view(np.uint8), -1, (3, 3), normalize=False) - 1
    plugs = np.zeros(skeleton.shape, np.uint8)
    for y, x in np.argwhere(skeleton & (neighbours == 1)).tolist():
        cv2.circle(plugs, (x, y), round(1.25 * width + 2), 1, cv2.FILLED)
    return plugs.view(bool)


def _divided(cells: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Cells that hold several parts give way to those. The others stay whole."""
    count = int(cells.max()) + 1
    cell_of_part = np.zeros(parts.max() + 1, np.int32)
    cell_of_part[parts] = cells
    cell_of_part[0] = 0
    is_divided = id_areas(cell_of_part, count) > 1
    is_divided[0] = False
    return np.where(is_divided[cells], np.where(parts > 0, parts + count, 0), cells)
