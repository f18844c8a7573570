"""The feature maps of one tile."""

import cv2
import numpy as np

FEATURES, TRUNK_SHA256 = 12, ""


def maps_of(tile: np.ndarray) -> list[np.ndarray]:
    """An (h, w, C) float32 map for each stride."""
    blurred = [cv2.GaussianBlur(tile, (0, 0), sigma) for sigma in (0.7, 2, 5)]
    return [np.dstack([*blurred, cv2.GaussianBlur(abs(tile - blurred[1]), (0, 0), 4)])]
