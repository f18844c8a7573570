"""A click or a drag on a field, and the pixels that it covers."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.labels.regions import coordinates

Window = tuple[slice, slice]
WIDEST = 2000  # pixels


@dataclass(frozen=True)
class Gesture:
    points: np.ndarray  # (N, 2) x and y, in pixel-edge coordinates
    width: int = 1
    index: int = 0  # of the chosen class in a mask

    @classmethod
    def of(cls, points: list, width: float = 1, index: int = 0) -> "Gesture":
        try:
            path = coordinates(points)
        except (ValueError, TypeError) as error:
            raise InputError(f"The stroke cannot be read: {error}.") from None
        if not len(path) or not 0 < width <= WIDEST:
            raise InputError(f"A stroke needs a point, and a width of up to {WIDEST} pixels.")
        return cls(path, max(round(width), 1), index)

    def cover(self, size: tuple[int, ...]) -> tuple[Window, np.ndarray]:
        """A window around it within an image of this size, and which of its pixels are covered."""
        pixels = np.floor(self.points).astype(np.int32)
        left, top = (pixels.min(0) - self.width).clip(0, size[1::-1])
        right, bottom = (pixels.max(0) + self.width + 1).clip(0, size[1::-1])
        covered = np.zeros((bottom - top, right - left), np.uint8)
        if covered.size:
            path = (np.vstack([pixels, pixels[-1:]]) - (left, top)).astype(np.int32)
            # A line whose pixels meet only at corners would not part a region.
            cv2.polylines(covered, [path], False, (1,), self.width, cv2.LINE_4)
        if not covered.any():
            raise InputError("That lies outside the picture.")
        return np.s_[top:bottom, left:right], covered.view(bool)

    def start_in(self, image: np.ndarray) -> int:
        """The value under its first point, or under the nearest pixel to that."""
        x, y = np.floor(self.points[0]).astype(int).clip(0, np.subtract(image.shape[1::-1], 1))
        return int(image[y, x])
