"""Undoing the blending that JPEG and anti-aliasing leave along the edges of a mask."""

import cv2
import numpy as np

from mmmetallo.labels.formats.mask_file import StoredMask, Value, as_rgb

_DETOUR = 1.2  # a colour lies between two others if the way through it is at most this much longer
_PASSES = 2  # each takes a pixel off a rim


def nearest_levels(stored: StoredMask, values: list[Value], levels: list[Value]) -> np.ndarray:
    """Each pixel's position in `levels`, which go from dark to bright.

    Along an edge from 0 to 170 some pixels are nearest to 85. A pixel between a darker and a
    brighter neighbour thus chooses between those two.
    """
    tones, colours = (np.array([as_rgb(one) for one in own], float) for own in (values, levels))
    distances = np.linalg.norm(tones[:, None] - colours, axis=2)
    apart = np.linalg.norm(colours[:, None] - colours, axis=2)
    tone = stored.relabel(np.arange(len(values)), np.int32)
    chosen = stored.relabel(distances.argmin(1))
    square = np.ones((3, 3), np.uint8)
    for _ in range(_PASSES):
        darkest, brightest = np.asarray([cv2.erode(chosen, square), cv2.dilate(chosen, square)])
        at = np.nonzero((darkest < chosen) & (chosen < brightest))
        low, own, high = darkest[at], chosen[at], brightest[at]
        is_blend = apart[low, own] + apart[own, high] <= _DETOUR * apart[low, high]
        side = np.where(distances[tone[at], low] <= distances[tone[at], high], low, high)
        chosen[at] = np.where(is_blend, side, own)
    return chosen
