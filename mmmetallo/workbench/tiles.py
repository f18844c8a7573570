"""Pictures cut into squares for the page. Level 0 is full size, and each further one half."""

import math

import cv2
import numpy as np

from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.imaging.draw import hatch, labels_under
from mmmetallo.workbench.recent import Recent

TILE = 512  # as in static/layer.js
_LEVELS = 12
_RIM = 1  # an outline depends on the pixels beside it
_MOST_ENLARGED_PIXELS = 5e6
_THUMBNAIL = 112
_TO_OPENCV = {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGRA}


class Pyramid:
    def __init__(self, image: np.ndarray) -> None:
        self.image = image
        self._levels: Recent[np.ndarray] = Recent(_LEVELS)

    def level(self, level: int) -> np.ndarray:
        return self._levels.get(level, lambda: self._make(level))

    def tile(self, level: int, column: int, row: int) -> bytes:
        return png(cut(self.level(_checked(level)), column, row))

    def _make(self, level: int) -> np.ndarray:
        if not level:
            return self.image
        size = [math.ceil(side / 2**level) for side in self.image.shape[1::-1]]
        if level < 0:
            return cv2.resize(self.image, size, interpolation=cv2.INTER_NEAREST_EXACT)
        return cv2.resize(self.level(level - 1), size, interpolation=cv2.INTER_AREA)


class Overlay:
    """A result, drawn anew on each tile as the report draws it, so that outlines stay thin."""

    def __init__(self, seen: Observation) -> None:
        self._seen, self._plain = seen, Pyramid(seen.picture.image)
        pixels = math.prod(seen.picture.image.shape[:2])
        self.finest = next((n for n in (-2, -1) if pixels / 4**n <= _MOST_ENLARGED_PIXELS), 0)

    def tile(self, level: int, column: int, row: int) -> bytes:
        plain, zoom = self._plain.level(_checked(level, self.finest)), 0.5**level
        height, width = cut(plain, column, row).shape[:2]
        x, y = column * TILE, row * TILE
        left, top = max(x - _RIM, 0), max(y - _RIM, 0)
        part = plain[top : y + TILE + _RIM, left : x + TILE + _RIM]
        drawn = self._seen.found.draw(part, zoom, (left, top))[y - top :, x - left :]
        drawn = drawn[:height, :width]
        if (valid := self._seen.picture.valid) is not None:
            hatch(drawn, labels_under(drawn, valid, zoom, (x, y)))
        return png(drawn)


def mask_tile(mask: np.ndarray, colours: np.ndarray, level: int, column: int, row: int) -> bytes:
    step = 2 ** _checked(level)
    return png(colours[cut(mask[::step, ::step], column, row)])


def cut(image: np.ndarray, column: int, row: int) -> np.ndarray:
    tile = image[row * TILE :, column * TILE :][:TILE, :TILE]
    if not tile.size:
        raise InputError("This tile lies outside the picture.")
    return tile


def thumbnail(image: np.ndarray) -> bytes:
    zoom = _THUMBNAIL / max(image.shape[:2])
    size = [math.ceil(side * zoom) for side in image.shape[1::-1]]
    return png(cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def png(image: np.ndarray, compress: bool = False) -> bytes:
    """What goes to the page never leaves the machine, so compressing it would only take time."""
    stored = cv2.cvtColor(image, _TO_OPENCV[image.shape[2]]) if image.ndim == 3 else image
    options = [] if compress else [cv2.IMWRITE_PNG_COMPRESSION, 0]
    return cv2.imencode(".png", stored, options)[1].tobytes()


def _checked(level: int, finest: int = 0) -> int:
    if not finest <= level < _LEVELS:
        raise InputError("There is no such level.")
    return level
