"""Patches of one ink, and the rectangles around them."""

from collections.abc import Iterable
from functools import cached_property, reduce
from typing import NamedTuple

import cv2
import numpy as np


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def window(self) -> tuple[slice, slice]:
        return np.s_[max(0, self.top) : self.bottom, max(0, self.left) : self.right]

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def padded(self, rows: int, columns: int | None = None) -> "Box":
        columns = rows if columns is None else columns
        return Box(self.left - columns, self.top - rows, self.right + columns, self.bottom + rows)

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def scaled(self, factor: int) -> "Box":
        return Box(*(edge * factor for edge in self))

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def gap(self, other: "Box") -> int:
        across = max(self.left - other.right, other.left - self.right)
        return max(across, self.top - other.bottom, other.top - self.bottom)


def merged(boxes: Iterable[Box]) -> list[Box]:
    """One box around each group of boxes that lie within a line of each other."""
    groups: list[Box] = []
    for box in boxes:
        close = [group for group in groups if group.gap(box) <= max(group.height, box.height)]
        groups = [group for group in groups if group not in close]
        groups.append(reduce(Box.joined, close, box))
    return groups


def distance_from(colour: np.ndarray, image: np.ndarray) -> np.ndarray:
    """The greatest difference of a channel from the colour."""
    pairs = zip(cv2.split(image), np.reshape(colour, (-1, 1)).astype(float), strict=True)
    return reduce(cv2.max, (cv2.absdiff(*pair) for pair in pairs))


class Marks:
    """The patches within a tolerance of an ink, from which the picture differs by `contrast`."""

    def __init__(self, distance: np.ndarray, tolerance: int, contrast: int) -> None:
        self.distance, self.tolerance, self.contrast = distance, tolerance, contrast
        self.inked = distance <= tolerance
        count, labels = cv2.connectedComponents(self.inked.view(np.uint8))
        self._pixels = np.flatnonzero(self.inked)
        self._owners: np.ndarray = labels.ravel()[self._pixels] - 1
        self.area = np.bincount(self._owners, minlength=count - 1)
        rows, columns = np.divmod(self._pixels, distance.shape[1])
        self._places = rows, columns
        self.left, self.right = self._extents(columns)
        self.top, self.bottom = self._extents(rows)
        self.width, self.height = self.right - self.left, self.bottom - self.top

    def _extents(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, last = np.full_like(self.area, 2**30), np.zeros_like(self.area)
        np.minimum.at(first, self._owners, places)
        np.maximum.at(last, self._owners, places)
        return first, last + 1

    @cached_property
    def stroke(self) -> np.ndarray:
        """The width of each mark's strokes, from how much of it lies on its edge."""
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        inner = self.share_in(cv2.erode(self.inked.view(np.uint8), cross).view(bool))
        return 2 / (1 - inner).clip(0.01)

    @cached_property
    def is_inky(self) -> np.ndarray:
        """Which marks come close to the ink itself, as even a smoothed stroke does in places."""
        return self.share_in(self.distance <= max(2, self.contrast // 3)) >= 0.15

    @cached_property
    def is_straight(self) -> np.ndarray:
        """Which marks are one straight stroke, at any slant."""
        y, x = self._places
        my, mx, yy, xx, xy = (
            np.bincount(self._owners, values) / self.area for values in (y, x, y * y, x * x, x * y)
        )
        yy, xx, xy = yy - my * my, xx - mx * mx, xy - mx * my
        spread = np.hypot(xx - yy, 2 * xy)
        return xx + yy - spread < (xx + yy + spread) / 12

    def around(self, indices: np.ndarray) -> Box:
        return Box(
            int(self.left[indices].min()),
            int(self.top[indices].min()),
            int(self.right[indices].max()),
            int(self.bottom[indices].max()),
        )

    def within(self, box: Box) -> np.ndarray:
        """Which marks reach into the box."""
        across = (self.right > box.left) & (self.left < box.right)
        return across & (self.bottom > box.top) & (self.top < box.bottom)

    def share_in(self, mask: np.ndarray) -> np.ndarray:
        """How much of each mark lies in the mask."""
        inside = self._owners[mask.ravel()[self._pixels]]
        return np.bincount(inside, minlength=len(self.area)) / self.area
