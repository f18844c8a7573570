"""A network as a model for images of any size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np

from mmmetallo.imaging import apply_chain, to_grey
from mmmetallo.inference.boxes import stitch_boxes, tile_boxes
from mmmetallo.inference.card import FLIPS, ModelCard
from mmmetallo.inference.familiarity import judge
from mmmetallo.inference.masks import stitch_mask
from mmmetallo.inference.model import Network, Particles, Prediction
from mmmetallo.inference.polarity import settle_polarity
from mmmetallo.inference.tiling import Tile, plan_tiles, rescale, sample_of
from mmmetallo.measure.specks import remove_specks
from mmmetallo.measure.voting import Found


@dataclass
class TiledModel:
    network: Network
    card: ModelCard
    name: str
    sha256: str

    def predict(self, image: np.ndarray, particles: Particles = "auto") -> Prediction:
        card, polarity = self.card, None
        if card.particles:
            image = to_grey(image)
            polarity = settle_polarity(image, particles)
            image = 255 - image if polarity == "dark" else image
        unfamiliar = judge(card.familiarity, image) if card.familiarity else None
        # All that a network would find in a blank image comes from its own padding.
        if not np.ptp(to_grey(image)):
            return replace(self._nothing(image), polarity=polarity, unfamiliar=unfamiliar)
        seen = rescale(apply_chain(image, card.preprocessing), card.input_scale)
        tiles = plan_tiles(seen.shape[0], seen.shape[1], card.tile_size, card.tile_margin)

        if card.task == "segmentation":
            mask = stitch_mask(self._logits(seen, tiles), seen.shape[:2], image.shape[:2])
            remove_specks(mask, card.speck_areas)
            return Prediction(mask=mask, polarity=polarity, unfamiliar=unfamiliar)
        found = stitch_boxes(tiles, {tile: self._boxes(seen, tile) for tile in chain(*tiles)})
        boxes = found.boxes * np.tile(image.shape[1::-1], 2) / np.tile(seen.shape[1::-1], 2)
        return Prediction(None, boxes, found.classes, found.scores, polarity, unfamiliar)

    def _nothing(self, image: np.ndarray) -> Prediction:
        if self.card.task == "segmentation":
            return Prediction(mask=np.zeros(image.shape[:2], np.uint8))
        return Prediction(None, np.zeros((0, 4)), np.zeros(0, int), np.zeros(0, np.float32))

    def _logits(
        self, image: np.ndarray, tiles: list[list[Tile]]
    ) -> Iterator[tuple[Tile, np.ndarray]]:
        """Global poolings are taken once, from a sample of the image, and held for all tiles."""
        sample = sample_of(image)
        overall = self._run(sample)
        held = overall.get("pooled")
        for tile in chain(*tiles):
            pixels = tile.cut(image)
            is_sample = pixels.shape == sample.shape == image.shape
            logits = (overall if is_sample else self._run(pixels, held))["logits"]
            for axes in (FLIPS[name] for name in self.card.flips):
                mirrored = self._run(np.flip(pixels, axes), held)["logits"]
                logits = logits + np.flip(mirrored, tuple(axis + 1 for axis in axes))
            yield tile, logits

    def _boxes(self, image: np.ndarray, tile: Tile) -> Found:
        dense = self._run(tile.cut(image))
        return tile_boxes(tile, dense["scores"], dense["boxes"], self.card)

    def _run(self, pixels: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        pixels = np.ascontiguousarray(pixels)
        rgb = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels
        return self.network(rgb, held)
