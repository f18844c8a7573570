"""Mending the classifier's result with a small network that knows what regions look like.

It sees the chances of one class and the image. It moves outlines to edges, fills holes and drops
speckle, whatever the class is.
"""

from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.tasks.masks.stitching import choose_classes
from mmmetallo.tasks.result import Network

REFINER = Path(__file__).parents[1] / "weights" / "quick_refiner.onnx"
SUREST = 1e-3  # the chance of a mistake, at least
LEAST_CHANCE = 0.3  # a class that is nowhere likelier has nothing to mend
WINDOW, FLAT = 15, 0.02  # pixels, and the variance of the guide below which it says little


def refined_mask(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """The likeliest class of (C, H, W) chances, with `guide` as the image."""
    present = np.flatnonzero(chances.max(axis=(1, 2)) > LEAST_CHANCE).astype(np.uint8)
    if len(present) < 2:
        return chances.argmax(axis=0).astype(np.uint8)
    if len(present) == 2:  # what is not the one is the other
        is_second = _refined(chances[present[1]], guide) > 0
        return present[is_second.view(np.uint8)]
    places = np.zeros(guide.shape, np.uint8)
    choose_classes((_refined(chances[index], guide) for index in present), places)
    return present[places]


def refiner_input(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """Two planes: the odds of one class on a log scale, and the guide's detail in those units.

    A class may be bright or dark, so the network would learn to ignore the guide as it is. As in a
    guided filter (He, Sun and Tang), it is scaled by how the odds follow it nearby.
    """
    bounded = chances.clip(SUREST, 1 - SUREST)
    odds, nearby = np.log(bounded / (1 - bounded)) / 3, partial(cv2.blur, ksize=(WINDOW, WINDOW))
    usual = nearby(guide)
    covariance = nearby(guide * odds) - usual * nearby(odds)
    variance = nearby(guide * guide) - usual * usual
    return np.array([odds, (guide - usual) * covariance / (variance + FLAT)], np.float32)


def _refined(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    height, width = guide.shape
    even = np.pad(refiner_input(chances, guide), [(0, 0), (0, height % 2), (0, width % 2)], "edge")
    return _refiner()(even[None])["logits"][0, 0, :height, :width]


@cache
def _refiner() -> Network:
    from mmmetallo.inference.onnx_file import OnnxNetwork  # the threshold starts faster without it

    return OnnxNetwork(REFINER.read_bytes())
