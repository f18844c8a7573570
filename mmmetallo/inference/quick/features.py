"""What the quick model sees of one image."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.tiling import Tile, plan_tiles
from mmmetallo.inference.quick.maps import maps_of

TILE_SIZE, TILE_MARGIN = 1280, 64


class Examples(NamedTuple):
    """Painted pixels of one image."""

    vectors: np.ndarray  # (N, C)
    labels: np.ndarray  # (N,) mask indices


class Features:
    """Works out the maps of a tile when they are first needed, and keeps those of `kept` tiles."""

    def __init__(self, image: np.ndarray, valid: np.ndarray | None = None, kept: int = 4) -> None:
        self.image, self.valid = image, valid
        self.tiles = list(chain(*plan_tiles(*image.shape[:2], TILE_SIZE, TILE_MARGIN)))
        self.maps = lru_cache(kept)(self._maps)

    def _maps(self, tile: Tile) -> list[np.ndarray]:
        pixels = np.atleast_3d(tile.cut(self.image)) * np.ones(3, np.float32)
        return maps_of(pixels / 255)

    def examples(self, strokes: np.ndarray) -> Examples:
        """From a mask of the image's size, in which 255 is unpainted."""
        vectors, labels = [np.zeros((0, 12), np.float32)], [np.zeros(0, np.uint8)]
        for tile in self.tiles:
            own = tile.cut(strokes)
            if (painted := own != IGNORED).any():
                vectors.append(self.maps(tile)[0][painted][::3])
                labels.append(own[painted][::3])
        return Examples(np.concatenate(vectors), np.concatenate(labels))
