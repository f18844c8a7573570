"""Shapes are judged on every few pixels of a picture, and only their edges on all of them."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from mmmetallo.imaging.reading import to_grey
from mmmetallo.imaging.stored import row_bands


def step_for(image: np.ndarray, pixels: int) -> int:
    """The step that leaves at most about this many pixels."""
    return math.ceil(math.sqrt(image.shape[0] * image.shape[1] / pixels))


def thinned(image: np.ndarray, step: int) -> np.ndarray:
    return np.ascontiguousarray(image[::step, ::step])


def grown(mask: np.ndarray, reach: int) -> np.ndarray:
    square = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def shrunk(mask: np.ndarray, reach: int) -> np.ndarray:
    return ~grown(~mask, reach)


def is_drawing(image: np.ndarray, valid: np.ndarray) -> bool:
    """Whether the picture is free of noise, so that being flat tells nothing about a part of it."""
    step = step_for(image, 2**20)
    grey = to_grey(thinned(image, step))
    # Without noise, values only rise or fall across an edge; with it, they turn all the time.
    slope = np.sign(np.diff(grey.astype(np.int16), axis=1))
    turns = (slope[:, 1:] * slope[:, :-1] < 0) & thinned(valid, step)[:, 1:-1]
    return bool(turns.mean() < 0.004)


def at_full_size(
    coarse: np.ndarray, step: int, image: np.ndarray, belongs: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A region of the thinned image, with `belongs` deciding on the pixels along its edge."""
    if step == 1:
        return coarse
    certainty = shrunk(coarse, 1).view(np.uint8) + grown(coarse, 1)
    height, width = image.shape[:2]
    region = np.zeros((height, width), bool)
    for band in row_bands(height, width):
        rows = certainty[np.arange(band.start, band.stop) // step]
        if rows.any():
            rows = rows.repeat(step, axis=1)[:, :width]
            region[band] = rows + belongs(image[band]) >= 2
    return region
