"""Outlines and bitmaps, and the pixels they cover: those whose centres lie inside."""

import base64
import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging import read_raw

Box = tuple[float, float, float, float]  # x1, y1, x2, y2 in pixel-edge coordinates
Window = tuple[int, int, int, int]  # the same in whole pixels

MAX_CROSSINGS = 20_000_000  # of one outline with the rows of pixels
STROKE_WIDTH = 3  # pixels
_FURTHEST = 1e7  # pixels; far outside any image, far below an overflow


def coordinates(numbers: Any) -> np.ndarray:
    """(N, 2) points from nested or flat x, y numbers."""
    points = np.array(numbers, float)
    if points.ndim > 1 and points.shape[1:] != (2,):
        raise ValueError("a point is not an x and a y")
    if not np.abs(points).max(initial=0) < _FURTHEST:
        raise ValueError("a coordinate is no number, or is absurdly large")
    return points.reshape(-1, 2)


def bounds(points: np.ndarray) -> Box:
    xs, ys = points.T.tolist()
    return min(xs), min(ys), max(xs), max(ys)


@dataclass(frozen=True, eq=False)
class Polygon:
    points: np.ndarray  # (N, 2)

    @classmethod
    def of_box(cls, box: Box) -> "Polygon":
        x1, y1, x2, y2 = box
        return cls(np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2)]))

    @classmethod
    def of_ellipse(cls, centre: np.ndarray, radii: Any, turn: float = 0) -> "Polygon":
        """`radii` is one number for a circle. `turn` is in radians, clockwise on the screen."""
        angles = np.linspace(0, 2 * math.pi, 256, endpoint=False)
        return cls(centre + radii * np.c_[np.cos(angles), np.sin(angles)]).turned(centre, turn)

    def turned(self, centre: np.ndarray, turn: float) -> "Polygon":
        if not turn:
            return self
        cos, sin = math.cos(turn), math.sin(turn)
        return Polygon(centre + (self.points - centre) @ [[cos, sin], [-sin, cos]])

    @property
    def box(self) -> Box:
        return bounds(self.points)

    def fill(self, window: Window) -> np.ndarray:
        """Even-odd scan conversion. OpenCV and Pillow would add the outline to every particle."""
        left, top, right, bottom = window
        height, width = bottom - top, right - left
        x, y = (np.concatenate([self.points, self.points[:1]]) - (left + 0.5, top + 0.5)).T
        row = np.minimum(np.maximum(np.ceil(y), 0), height).astype(int)
        first, counts = np.minimum(row[:-1], row[1:]), np.abs(row[1:] - row[:-1])
        if counts.sum() > MAX_CROSSINGS:
            raise InputError("an outline zigzags past the limit. Simplify it, or use a mask.")
        edge = np.arange(len(counts)).repeat(counts)
        rows = np.arange(len(edge)) + (first + counts - counts.cumsum())[edge]
        crossing = x[edge] + (rows - y[edge]) * (x[edge + 1] - x[edge]) / (y[edge + 1] - y[edge])
        columns = np.minimum(np.maximum(np.ceil(crossing), 0), width).astype(int)
        flips = np.zeros((height, width + 1), np.uint8)
        np.add.at(flips, (rows, columns), np.uint8(1))
        return (flips.cumsum(1, np.uint8)[:, :width] & 1).view(bool)


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through the points, or a dot."""

    points: np.ndarray  # (N, 2)

    @property
    def box(self) -> Box:
        return bounds(np.vstack([self.points - STROKE_WIDTH / 2, self.points + STROKE_WIDTH / 2]))

    def fill(self, window: Window) -> np.ndarray:
        left, top, right, bottom = window
        line = np.zeros((bottom - top, right - left), np.uint8)
        if line.size:
            pixels = np.floor(self.points - (left, top)).astype(np.int32)
            cv2.polylines(line, [np.vstack([pixels[:1], pixels])], False, 1)
            line[:] = cv2.dilate(line, np.ones((STROKE_WIDTH, STROKE_WIDTH), np.uint8))
        return line.view(bool)


@dataclass(frozen=True)
class Bitmap:
    """LabelMe's mask shape."""

    box: Window
    png: str  # in base64

    def fill(self, window: Window) -> np.ndarray:
        pixels = np.atleast_3d(read_raw(base64.b64decode(self.png))[0]).max(2) > 0
        return _place(pixels, self.box[0], self.box[1], window)


@dataclass(frozen=True, eq=False)
class Runs:
    """COCO's run lengths: of outside and inside in turn, down the columns of the image."""

    lengths: np.ndarray
    height: int

    @property
    def box(self) -> Window:
        ends = self.lengths.cumsum()[1::2][self.lengths[1::2] > 0]
        if not len(ends):
            return 0, 0, 0, 0
        x1, y1 = np.divmod(ends - self.lengths[1::2][self.lengths[1::2] > 0], self.height)
        x2, y2 = np.divmod(ends - 1, self.height)
        top, bottom = (0, self.height) if (x1 < x2).any() else (y1.min(), y2.max() + 1)
        return int(x1[0]), int(top), int(x2[-1]) + 1, int(bottom)

    def fill(self, window: Window) -> np.ndarray:
        left, _, right, _ = window
        ends = self.lengths.cumsum().clip(left * self.height, right * self.height)
        inside = (np.arange(len(ends)) % 2 == 1).repeat(np.diff(ends, prepend=left * self.height))
        return _place(inside.reshape(-1, self.height).T, left, 0, window)


@dataclass(frozen=True, eq=False)
class Patch:
    """CVAT's run lengths: of outside and inside in turn, along the rows of a box."""

    left: int
    top: int
    rows: Runs  # with x and y swapped

    @property
    def box(self) -> Window:
        y1, x1, y2, x2 = self.rows.box
        return self.left + x1, self.top + y1, self.left + x2, self.top + y2

    def fill(self, window: Window) -> np.ndarray:
        first, _, last, _ = self.rows.box
        pixels = self.rows.fill((first, 0, last, self.rows.height)).T
        return _place(pixels, self.left, self.top + first, window)


Region = Polygon | Stroke | Bitmap | Runs | Patch


def _place(pixels: np.ndarray, x: int, y: int, window: Window) -> np.ndarray:
    """What a window sees of pixels whose corner is at (x, y)."""
    left, top, right, bottom = window
    seen = np.zeros((bottom - top, right - left), bool)
    part = pixels[max(top - y, 0) : max(bottom - y, 0), max(left - x, 0) : max(right - x, 0)]
    seen[max(y - top, 0) :, max(x - left, 0) :][: part.shape[0], : part.shape[1]] = part
    return seen
