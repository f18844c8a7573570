"""What the quick model sees of one image, and the examples that strokes pick from that."""

from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import Tile, plan_tiles, rescale
from mmmetallo.inference.familiarity import traits_of_views
from mmmetallo.inference.quick.exposure import Exposure, exposure_of
from mmmetallo.inference.quick.maps import FEATURES, Map, maps_of, vectors_at

TILE_SIZE, TILE_MARGIN = 1280, 96
# How many are drawn from each class of an image, by zoom.
# Shrinking brings strokes nearer to the outlines.
PAINTED_PIXELS = {1: 300, 0.5: 200}
RANDOM_PIXELS = 600
FEWEST_OF_A_TILE = 40  # pixels, however many tiles share those numbers
VIEWS = 32  # varied copies of the image, whose traits tell the model what is familiar


class Pixels(NamedTuple):
    vectors: np.ndarray  # (N, FEATURES)
    labels: np.ndarray  # (N,) mask indices, 255 where unpainted


class Examples(NamedTuple):
    """All that fitting needs of one image: a few megabytes."""

    painted: Pixels
    random: Pixels  # from anywhere, so with the outlines that strokes keep clear of
    exposure: Exposure
    traits: np.ndarray


class Features:
    """Works out the maps of a tile when they are first needed, and keeps those of `kept` tiles."""

    def __init__(
        self,
        image: np.ndarray,
        valid: np.ndarray | None = None,
        kept: int = 4,
        exposure: Exposure | None = None,
    ) -> None:
        self.image, self.valid, self.kept = image, valid, kept
        self.exposure = exposure or exposure_of(image, valid)
        self.tiles = list(
            chain(*plan_tiles(image.shape[0], image.shape[1], TILE_SIZE, TILE_MARGIN))
        )
        self._kept: dict[tuple[Tile, float], list[Map]] = {}  # the one used longest ago first

    def maps(self, tile: Tile, zoom: float = 1) -> list[Map]:
        maps = self._kept.pop((tile, zoom), None)
        maps = maps or maps_of(self.exposure.undo(rescale(tile.cut(self.image), zoom)))
        self._kept[tile, zoom] = maps
        if len(alike := [key for key in self._kept if key[1] == zoom]) > self.kept:
            del self._kept[alike[0]]
        return maps

    def examples(self, strokes: np.ndarray) -> Examples:
        """From a mask of the image's size, with 255 where unpainted. It skips unpainted tiles."""
        tiles = [tile for tile in self.tiles if (_core(strokes, tile) != IGNORED).any()]
        rng, painted, random = np.random.default_rng(0), [], []
        for tile in tiles:
            own = _core(strokes, tile)
            valid = np.ones(own.shape, bool) if self.valid is None else _core(self.valid, tile)
            regions = [own == label for label in np.unique(own[own != IGNORED])]
            for zoom, count in PAINTED_PIXELS.items():
                maps = self.maps(tile, zoom)
                places = np.vstack([_choose(each, count // len(tiles), rng) for each in regions])
                painted.append(_pixels(maps, zoom, tile, places, own))
                if zoom == 1:
                    places = _choose(valid, RANDOM_PIXELS // len(tiles), rng)
                    random.append(_pixels(maps, zoom, tile, places, own))
        return Examples(joined(painted), joined(random), self.exposure, self._traits)

    @cached_property
    def _traits(self) -> np.ndarray:
        view = specimen_view(self.image, self.valid)
        return traits_of_views(view, VIEWS, np.random.default_rng(view[0].sum()))


def joined(groups: list[Pixels]) -> Pixels:
    none = Pixels(np.zeros((0, FEATURES), np.float32), np.zeros(0, np.uint8))
    return Pixels(*map(np.concatenate, zip(none, *groups, strict=True)))


def _core(image: np.ndarray, tile: Tile) -> np.ndarray:
    left, top, right, bottom = tile.core
    return image[top:bottom, left:right]


def _choose(region: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The rows and columns, (N, 2), of some of its pixels."""
    pixels = np.flatnonzero(region)
    chosen = rng.choice(pixels, min(max(count, FEWEST_OF_A_TILE), len(pixels)), replace=False)
    return np.column_stack(np.divmod(chosen, region.shape[1]))


def _pixels(
    maps: list[Map], zoom: float, tile: Tile, places: np.ndarray, labels: np.ndarray
) -> Pixels:
    """At rows and columns of the tile's core."""
    in_window = places + np.subtract(tile.core[1::-1], tile.window[1::-1])
    in_maps = np.minimum((in_window + 0.5) * zoom, np.subtract(maps[0].values.shape[:2], 1))
    return Pixels(vectors_at(maps, in_maps.astype(int)), labels[tuple(places.T)])
