"""Drawing the outlines between classes towards the edges of the image."""

from collections.abc import Iterator

import cv2
import numpy as np

RADIUS = 6  # pixels
FAINT = 0.001  # a variance of the guide, below which it is smoothed over


def snapped_mask(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """The likeliest class of (C, H, W) chances, once they follow the guide."""
    firm = chances * chances * chances  # or faint particles would be smoothed away
    firm /= firm.sum(axis=0)
    planes = _guided(firm, guide)
    mask, best = np.zeros(guide.shape, np.uint8), next(planes)
    for index, plane in enumerate(planes, 1):
        np.maximum(mask, (plane > best) * np.uint8(index), out=mask)
        np.maximum(best, plane, out=best)
    return mask


def _guided(planes: np.ndarray, guide: np.ndarray) -> Iterator[np.ndarray]:
    """The guided filter: in each window, a plane becomes a linear function of the guide."""
    level = _mean(guide)
    variance = _mean(guide * guide) - level * level + FAINT
    for plane in planes:
        usual = _mean(plane)
        slope = (_mean(plane * guide) - usual * level) / variance
        yield _mean(slope) * guide + _mean(usual - slope * level)


def _mean(plane: np.ndarray) -> np.ndarray:
    return cv2.blur(plane, (2 * RADIUS + 1,) * 2)
