"""The polygons that cover exactly the pixels of a binary mask."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

# Freeman's eight steps as (x, y), anticlockwise from east, and the code of the step (x, y).
_STEPS = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
_CODES = np.array([[3, 4, 5], [2, 1, 6], [1, 0, 7]])  # at [x + 1, y + 1]; a lone pixel has 1
_TOLERANCE = 0.5  # half pixels: straightens staircases, yet passes over no pixel's centre


@dataclass(frozen=True)
class Outline:
    """An 8-connected region. Points are (N, 2), in pixel-edge coordinates."""

    points: np.ndarray
    holes: list[np.ndarray]


def trace_outlines(binary: np.ndarray) -> list[Outline]:
    # With a hierarchy, OpenCV takes time quadratic in the holes of a network.
    contours, _ = cv2.findContours(binary.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return []
    regions = cv2.connectedComponents(binary.view(np.uint8))[1]
    outers: dict[int, np.ndarray] = {}
    holes: dict[int, list[np.ndarray]] = {}
    for contour, ring in zip(contours, _edge_midpoints(contours), strict=True):
        region = regions[contour[0, 0, 1], contour[0, 0, 0]]
        points = cv2.approxPolyDP(ring, _TOLERANCE, closed=True)[:, 0] / 2
        if cv2.contourArea(ring, oriented=True) < 0:
            outers[region] = points
        else:
            holes.setdefault(region, []).append(points)
    return [Outline(points, holes.get(region, [])) for region, points in outers.items()]


def _edge_midpoints(contours: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Move contours from the border pixels' centres to their outer edges, in half pixels.

    Border following passes a pixel's empty neighbours anticlockwise, between the pixel it came
    from and the one it goes to. Those among them that share an edge give the points.
    """
    pixels = np.concatenate(contours)[:, 0]
    ends = np.cumsum([len(contour) for contour in contours])
    starts = np.r_[0, ends[:-1]]
    before, after = np.roll(pixels, 1, axis=0), np.roll(pixels, -1, axis=0)
    before[starts], after[ends - 1] = pixels[ends - 1], pixels[starts]
    back, ahead = (_CODES[tuple((other - pixels + 1).T)] for other in (before, after))
    first = back // 2 * 2 + 2
    counts = (back + (ahead - back - 1) % 8 - first) // 2 + 1
    owner, turn = np.nonzero(np.arange(4) < counts[:, None])
    points = 2 * pixels[owner] + 1 + _STEPS[(first[owner] + 2 * turn) % 8]
    return np.split(points.astype(np.int32), counts.cumsum()[ends[:-1] - 1])
