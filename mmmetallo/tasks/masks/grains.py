"""The grains of a class mask. The lines between them have no area."""

import cv2
import numpy as np

from mmmetallo.labels.tracings import grown
from mmmetallo.measure.particles import MIN_AREA_PX

WIDEST_LINE = 0.3  # of a typical grain's diameter; anything wider is another phase


def grow_over_lines(mask: np.ndarray, is_matrix: np.ndarray) -> np.ndarray:
    """An id image of the mask's 4-connected grains, grown into the narrow gaps of matrix."""
    _, regions, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA].astype(float)
    areas[0] = 0
    ids = np.asarray(regions, np.int32)
    ids *= (areas >= MIN_AREA_PX)[ids]
    if not ids.any():
        return ids
    typical_area = np.exp(np.average(np.log(areas.clip(1)), weights=areas))
    reach = max(1.5, WIDEST_LINE * np.sqrt(typical_area / np.pi))
    is_narrow = _depth(_depth(ids == 0) <= reach) > reach  # a closing by a disc of that radius
    return grown(ids) * ((ids > 0) | (is_narrow & (is_matrix | mask)))


def _depth(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 5)
