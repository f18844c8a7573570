"""Islands in a predicted mask that are far smaller than anything that was labelled.

They hardly change an area fraction, but each would count as a particle.
"""

from collections.abc import Sequence

import cv2
import numpy as np

SMALL_PERCENTILE = 5
SHARE_OF_SMALL = 0.25  # of its area, so half its width


def speck_areas(masks: Sequence[np.ndarray], classes: int) -> tuple[int, ...]:
    """For each class after the matrix, the area in pixels below which an island is a speck."""
    limits = []
    for index in range(1, classes + 1):
        areas = np.concatenate([_whole_areas(mask == index)[1] for mask in masks])
        whole = areas[np.isfinite(areas)]
        small = np.percentile(whole, SMALL_PERCENTILE, method="lower") if len(whole) else 0
        limits.append(int(small * SHARE_OF_SMALL))
    return tuple(limits)


def remove_specks(mask: np.ndarray, limits: Sequence[int]) -> None:
    """Give each speck the class to the left of its first pixel, in place."""
    pixels = mask.reshape(-1)
    for index, limit in enumerate(limits, start=1):
        if limit > 1:
            islands, areas = _whole_areas(mask == index)
            places = np.flatnonzero((areas < limit)[islands])
            _, first, speck = np.unique(
                islands.ravel()[places], return_index=True, return_inverse=True
            )
            pixels[places] = pixels[places[first] - 1][speck]


def _whole_areas(binary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbered islands and their areas: infinite on the border, which may hide most of one."""
    _, islands, stats, _ = cv2.connectedComponentsWithStats(binary.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA].astype(float)
    areas[np.concatenate([[0], islands[0], islands[-1], islands[:, 0], islands[:, -1]])] = np.inf
    return islands, areas
