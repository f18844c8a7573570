"""Running a local filter tile by tile, so that its memory does not grow with the image."""

from collections.abc import Callable
from itertools import product

import numpy as np

_TILE = 1024


def filter_tiles(
    image: np.ndarray, halo: int, apply: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Assemble `apply(tile)` in the image's dtype, rounded and clipped if that is an integer.

    Each tile comes with `halo` pixels around it, mirrored at the border, and returns without them.
    """
    check_grey(image)
    height, width = image.shape
    result = np.empty_like(image)
    for top, left in product(range(0, height, _TILE), range(0, width, _TILE)):
        core = result[top : top + _TILE, left : left + _TILE]
        rows = _mirrored(top - halo, top + core.shape[0] + halo, height)
        columns = _mirrored(left - halo, left + core.shape[1] + halo, width)
        window = image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        tile = window.take(rows - rows.min(), axis=0).take(columns - columns.min(), axis=1)
        core[:] = as_dtype(apply(tile), image.dtype)
    return result


def without_halo(tile: np.ndarray, halo: int) -> np.ndarray:
    return tile[halo:-halo, halo:-halo]


def as_dtype(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if dtype.kind in "ui" and values.dtype.kind == "f":
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype, copy=False)


def white_level(image: np.ndarray) -> float:
    """The value of white: the largest of an integer type, 1 for floats."""
    return float(np.iinfo(image.dtype).max) if image.dtype.kind in "ui" else 1.0


def check_grey(image: np.ndarray) -> None:
    if image.ndim != 2 or not image.size:
        raise ValueError(f"expected a grey (H, W) image, got shape {image.shape}; see to_grey")


def _mirrored(start: int, stop: int, length: int) -> np.ndarray:
    period = max(1, 2 * length - 2)
    indices = np.arange(start, stop) % period
    return np.minimum(indices, period - indices)
