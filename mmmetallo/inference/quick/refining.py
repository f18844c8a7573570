"""Mending the classifier's result with a small network that knows what regions look like.

It sees the chances of one class and the image. It moves outlines to edges, fills holes and drops
speckle, whatever the class is.
"""

from functools import cache
from pathlib import Path

import numpy as np

from mmmetallo.tasks.masks.stitching import choose_classes
from mmmetallo.tasks.result import Network

REFINER = Path(__file__).parents[1] / "weights" / "quick_refiner.onnx"
SUREST = 1e-3  # the chance of a mistake, at least
LEAST_CHANCE = 0.3  # a class that is nowhere likelier has nothing to mend


def refined_mask(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """The likeliest class of (C, H, W) chances, with `guide` as the image."""
    present = np.flatnonzero(chances.max(axis=(1, 2)) > LEAST_CHANCE).astype(np.uint8)
    if len(present) < 2:
        return chances.argmax(axis=0).astype(np.uint8)
    if len(present) == 2:  # what is not the one is the other
        return present[(_refined(chances[present[1]], guide) > 0).view(np.uint8)]
    places = np.zeros(guide.shape, np.uint8)
    choose_classes((_refined(chances[index], guide) for index in present), places)
    return present[places]


def refiner_input(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """Two planes: the odds of one class on a log scale, and the guide."""
    bounded = chances.clip(SUREST, 1 - SUREST)
    return np.array([np.log(bounded / (1 - bounded)) / 3, guide], np.float32)


def _refined(chances: np.ndarray, guide: np.ndarray) -> np.ndarray:
    height, width = guide.shape
    even = np.pad(refiner_input(chances, guide), [(0, 0), (0, height % 2), (0, width % 2)], "edge")
    return _refiner()(even[None])["logits"][0, 0, :height, :width]


@cache
def _refiner() -> Network:
    from mmmetallo.inference.onnx_file import OnnxNetwork  # the threshold starts faster without it

    return OnnxNetwork(REFINER.read_bytes())
