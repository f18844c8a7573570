"""The geometry of a polycrystal's section: its grains, their boundaries and their twins."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.synth.textures import clouds, log_uniform, oriented_axes, per_grain

SMALLEST_GRAIN = 0.012  # of the squared diameter; smaller crumbs join a neighbour


class Boundaries(NamedTuple):
    """For each pixel, the nearest boundary between two grains."""

    distance: np.ndarray
    number: np.ndarray


def grow_grains(rng: Generator, size: int, diameter: float) -> np.ndarray:
    """Grains numbered from 1, equiaxed, drawn out or duplex, with straight to ragged boundaries.

    Each pixel goes to the nearest rim of a loose packing of discs. As in annealed metal, that
    makes small grains bulge into large ones. Going by the shortest tangent gives polygons.
    """
    side = size + 2 * (margin := int(diameter))  # so that the border cuts grains at random
    stretch = np.sqrt(log_uniform(rng, 1.2, 5)) if rng.random() < 0.2 else 1.0
    xs, ys = _wavy_axes(rng, side, diameter)
    nearest = np.full((side, side), np.inf, np.float32)
    cells = np.zeros((side, side), np.int32)
    rolling, crowding = rng.uniform(0, np.pi), rng.uniform(0, 0.6)
    oddness, has_polygons = rng.choice([0.04, 0.1, 0.25]), rng.random() < 0.3
    for index, (row, column, radius) in enumerate(_nuclei(rng, side, diameter), start=1):
        if nearest[row, column] < crowding * radius:
            continue
        reach = int((radius + 0.8 * diameter) * stretch)
        window = np.s_[max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach]
        dx, dy = xs[window] - xs[row, column], ys[window] - ys[row, column]
        angle = rolling + rng.normal(0, 0.1 if stretch > 1 else 2)
        cos, sin = float(np.cos(angle)), float(np.sin(angle))
        length = float(stretch * np.exp(abs(rng.normal(0, oddness))))
        squared = ((dx * cos + dy * sin) / length) ** 2 + ((dy * cos - dx * sin) * length) ** 2
        to_rim = (squared - radius**2) / diameter if has_polygons else np.sqrt(squared) - radius
        cells[window][to_rim < nearest[window]] = index
        np.minimum(nearest[window], to_rim, out=nearest[window])
    return _without_crumbs(cells[margin:-margin, margin:-margin], SMALLEST_GRAIN * diameter**2)


def find_boundaries(cells: np.ndarray) -> Boundaries:
    indices, square = cells.astype(np.float32), np.ones((2, 2), np.uint8)
    low, high = cv2.erode(indices, square), cv2.dilate(indices, square)
    on_line = low != high
    if not on_line.any():
        return Boundaries(np.full(cells.shape, len(cells), np.float32), np.zeros_like(cells))
    distance, nearest = _nearest(on_line)
    pairs = low[on_line].astype(np.int64) * (cells.max() + 1) + high[on_line].astype(np.int64)
    return Boundaries(distance, np.unique(pairs, return_inverse=True)[1][nearest])


def twin_bands(rng: Generator, cells: np.ndarray, diameter: float, share: float) -> np.ndarray:
    """True on straight, parallel bands in that `share` of the grains. Some end halfway."""
    along, across = np.divide(oriented_axes(per_grain(rng, cells, 0, np.pi)), diameter)
    steps = across * per_grain(rng, cells, 8, 30) + per_grain(rng, cells, 0, 4096)
    bands = np.cumsum(rng.random(4096) < 0.13)[steps.astype(int) % 4096]
    goes_on = (along / 2 + per_grain(rng, bands, 0, 1)) % 1 < per_grain(rng, bands, 0.4, 1.6)
    return (bands % 2 == 1) & goes_on & (per_grain(rng, cells, 0, 1) < share)


def _nuclei(rng: Generator, side: int, diameter: float) -> list[tuple[int, int, float]]:
    """Row, column and radius, largest first and more than will find room."""
    count = int(2.2 * (side / diameter) ** 2) + 4
    rows, columns = rng.integers(0, side, (2, count))
    spread = rng.uniform(0.2, 0.8)
    radii = 0.33 * diameter * rng.lognormal(-(spread**2), spread, count).clip(0, 4)
    if rng.random() < 0.12:  # duplex: islands of coarse grains
        is_coarse = clouds(rng, side, 3 * diameter)[rows, columns] > rng.uniform(0, 1)
        radii *= np.where(is_coarse, rng.uniform(1.8, 3), 0.8)
    order = np.argsort(-radii)
    return list(zip(*(each[order].tolist() for each in (rows, columns, radii)), strict=True))


def _wavy_axes(rng: Generator, side: int, diameter: float) -> np.ndarray:
    bends = rng.uniform(0, 0.07) * diameter
    ripples = rng.choice([0, 0, 0.01, 0.02, 0.035]) * diameter
    axes = np.indices((side, side), np.float32)
    for axis in axes:
        axis += bends * clouds(rng, side, 0.7 * diameter)
        axis += ripples * clouds(rng, side, max(0.2 * diameter, 2))
    return axes


def _without_crumbs(cells: np.ndarray, smallest_area: float) -> np.ndarray:
    from skimage.measure import label

    pieces = label(cells, background=-1, connectivity=1)
    areas = np.bincount(pieces.ravel())
    is_kept = areas >= min(smallest_area, areas.max())
    kept = is_kept[pieces]
    return np.cumsum(is_kept, dtype=np.int32)[pieces[kept]][_nearest(kept)[1]]


def _nearest(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distance to the nearest pixel of `mask`, and that pixel's place in `array[mask]`."""
    distance, numbers = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return distance, numbers - 1
