"""A network as a model for images of any size."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from mmmetallo.imaging import apply_chain, to_grey
from mmmetallo.inference.boxes import stitch_boxes, tile_boxes
from mmmetallo.inference.card import FLIPS, ModelCard
from mmmetallo.inference.familiarity import judge
from mmmetallo.inference.masks import stitch_mask
from mmmetallo.inference.model import Network, Particles, Polarity, Prediction
from mmmetallo.inference.polarity import settle_polarity
from mmmetallo.inference.tiling import Tile, plan_tiles, sample_of


@dataclass
class TiledModel:
    network: Network
    card: ModelCard
    name: str
    sha256: str

    def predict(self, image: np.ndarray, particles: Particles = "auto") -> Prediction:
        card = self.card
        seen, polarity = self.prepare(image, particles)
        sample = sample_of(seen)
        overall = self.run(sample)
        held = overall.get("pooled")
        unfamiliar = judge(card.familiarity, overall["features"]) if card.familiarity else None
        tiles = plan_tiles(seen.shape[0], seen.shape[1], card.tile_size, card.tile_margin)

        def results() -> Iterator[tuple[Tile, dict[str, np.ndarray]]]:
            for tile in (tile for row in tiles for tile in row):
                pixels = tile.cut(seen)
                is_sample = sample is seen and pixels.shape == seen.shape
                yield tile, overall if is_sample else self.run(pixels, held)

        if card.task == "segmentation":
            logits = (
                (tile, self._add_flips(result["logits"], tile.cut(seen), held))
                for tile, result in results()
            )
            mask = stitch_mask(logits, seen.shape[:2], image.shape[:2])
            return Prediction(mask=mask, polarity=polarity, unfamiliar=unfamiliar)

        by_tile = {
            tile: tile_boxes(tile, out["scores"], out["boxes"], card.score_threshold, card.nms_iou)
            for tile, out in results()
        }
        found = stitch_boxes(tiles, by_tile)
        boxes = found.boxes * np.tile(image.shape[1::-1], 2) / np.tile(seen.shape[1::-1], 2)
        return Prediction(None, boxes, found.classes, found.scores, polarity, unfamiliar)

    def prepare(
        self, image: np.ndarray, particles: Particles
    ) -> tuple[np.ndarray, Polarity | None]:
        """The image as the network is to see it, and the polarity that was assumed."""
        polarity = None
        if self.card.particles:
            image = to_grey(image)
            polarity = settle_polarity(image, particles)
            image = 255 - image if polarity == "dark" else image
        image = apply_chain(image, self.card.preprocessing)
        return rescale(image, self.card.input_scale), polarity

    def run(self, pixels: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        rgb = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels
        return self.network(np.ascontiguousarray(rgb), held)

    def _add_flips(
        self, logits: np.ndarray, pixels: np.ndarray, held: np.ndarray | None
    ) -> np.ndarray:
        for axes in map(FLIPS.__getitem__, self.card.flips):
            mirrored = self.run(np.flip(pixels, axes), held)["logits"]
            logits = logits + np.flip(mirrored, [axis + 1 for axis in axes])
        return logits


def rescale(image: np.ndarray, factor: float) -> np.ndarray:
    if factor == 1:
        return image
    size = [max(1, int(length * factor + 0.5)) for length in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)
