"""Mending the classifier's result with a small network that knows what regions look like.

It sees the chances of one class and the image. It moves outlines to edges, fills holes and drops
speckle, whatever the class is.
"""

from collections.abc import Iterable, Iterator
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
        (second,) = map(_refined, refiner_inputs([chances[present[1]]], guide))
        return present[(second > 0).view(np.uint8)]
    places = np.zeros(guide.shape, np.uint8)
    inputs = refiner_inputs((chances[index] for index in present), guide)
    choose_classes(map(_refined, inputs), places)
    return present[places]


def refiner_inputs(chances: Iterable[np.ndarray], guide: np.ndarray) -> Iterator[np.ndarray]:
    """Two planes for each class: its odds on a log scale, and the guide's detail in those units.

    A class may be bright or dark, so the network would learn to ignore the guide as it is. As in a
    guided filter (He, Sun and Tang), it is scaled by how the odds follow it nearby.
    """
    nearby = partial(cv2.blur, ksize=(WINDOW, WINDOW))
    usual = nearby(guide)
    variance = nearby(guide * guide) - usual * usual
    detail = (guide - usual) / (variance + FLAT)
    for own in chances:
        bounded = own.clip(SUREST, 1 - SUREST)
        odds = np.log(bounded / (1 - bounded)) / 3
        covariance = nearby(guide * odds) - usual * nearby(odds)
        yield np.array([odds, detail * covariance], np.float32)


def _refined(planes: np.ndarray) -> np.ndarray:
    height, width = planes.shape[1:]
    even = np.pad(planes, [(0, 0), (0, height % 2), (0, width % 2)], "edge")
    return _refiner()(even[None])["logits"][0, 0, :height, :width]


@cache
def _refiner() -> Network:
    from mmmetallo.inference.onnx_file import OnnxNetwork  # the threshold starts faster without it

    return OnnxNetwork(REFINER.read_bytes())
