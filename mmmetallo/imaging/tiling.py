"""What a network sees of an image: its scale, its tiles, and a sample that stands for all."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

GRID = 32  # tiles start on multiples of the networks' stride, so all see the same pooling grid
SAMPLE_PIXELS = 1024**2  # an image up to this size is its own sample
SAMPLE_PATCH = 224
SAMPLE_PATCHES = 3  # along each side
# Where `patches_of` cuts, as shares of the room that a patch leaves along each side.
PATCH_PLACES = np.array([(0.5, 0.5), (0.1, 0.1), (0.9, 0.9), (0.1, 0.9), (0.9, 0.1)])


class Tile(NamedTuple):
    """Two boxes x1, y1, x2, y2: what the network sees, and the part that the tile answers for."""

    window: tuple[int, int, int, int]
    core: tuple[int, int, int, int]

    def cut(self, image: np.ndarray) -> np.ndarray:
        left, top, right, bottom = self.window
        return image[top:bottom, left:right]


def plan_tiles(height: int, width: int, size: int, margin: int) -> list[list[Tile]]:
    """Rows of tiles of at most `size`. Their cores cover each pixel once, `margin` from any cut."""

    def tile(left: int, top: int, right: int, bottom: int) -> Tile:
        start = max(left - margin, 0), max(top - margin, 0)
        end = min(right + margin, width), min(bottom + margin, height)
        return Tile((*start, *end), (left, top, right, bottom))

    columns = list(pairwise(_core_edges(width, size, margin)))
    return [
        [tile(left, top, right, bottom) for left, right in columns]
        for top, bottom in pairwise(_core_edges(height, size, margin))
    ]


def _core_edges(length: int, size: int, margin: int) -> list[int]:
    """As few cores as fit, of nearly equal width, so that no tile is a sliver."""
    if length <= size:
        return [0, length]
    inner = length - 2 * margin  # the outer tiles need a margin on one side only
    count = -(-inner // (size - 2 * margin))
    steps = -(-inner // GRID)
    return [0, *(margin + steps * index // count * GRID for index in range(1, count)), length]


def rescale(image: np.ndarray, factor: float) -> np.ndarray:
    if factor == 1:
        return image
    size = [max(1, int(length * factor + 0.5)) for length in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)


def sample_of(image: np.ndarray) -> np.ndarray:
    """The image itself if it is small, else a mosaic of patches spread evenly over it."""
    if image.shape[0] * image.shape[1] <= SAMPLE_PIXELS:
        return image
    return image[np.ix_(_patch_indices(image.shape[0]), _patch_indices(image.shape[1]))]


def patches_of(image: np.ndarray, side: int, count: int) -> list[np.ndarray]:
    """Up to five squares from the middle and the corners, or the image if it is no larger."""
    if image.shape[0] * image.shape[1] <= count * side**2:
        return [image]
    room = np.maximum(np.subtract(image.shape[:2], side), 0)
    corners = (PATCH_PLACES[:count] * room).astype(int)
    return [image[top : top + side, left : left + side] for top, left in corners]


def _patch_indices(length: int) -> np.ndarray:
    if length <= SAMPLE_PATCHES * SAMPLE_PATCH:
        return np.arange(length)
    centres = (np.arange(SAMPLE_PATCHES) + 0.5) * length / SAMPLE_PATCHES
    return (centres.astype(int)[:, None] + np.arange(SAMPLE_PATCH) - SAMPLE_PATCH // 2).ravel()
