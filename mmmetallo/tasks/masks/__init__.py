"""Class masks: a class for each pixel. Its connected regions are the particles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mmmetallo.imaging.draw import IGNORED, draw_mask, labels_under
from mmmetallo.imaging.tiling import rescale
from mmmetallo.labels import Sample
from mmmetallo.labels.formats.labelme_writer import polygons
from mmmetallo.measure import measure_particles
from mmmetallo.measure.grains import Grains, count_grains
from mmmetallo.measure.layer import Layer, measure_layer
from mmmetallo.measure.particles import measure_objects, with_least_size
from mmmetallo.measure.stereology import count_interceptions
from mmmetallo.measure.summary import summarise_particles
from mmmetallo.measure.tally import ParticleTally, tally_particles
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.masks.doubts import doubt, is_next_to_nothing
from mmmetallo.tasks.masks.grains import grow_over_lines
from mmmetallo.tasks.masks.magnification import find_scale
from mmmetallo.tasks.masks.scores import confusion_matrix, score_masks
from mmmetallo.tasks.masks.specks import remove_doubtful, remove_specks
from mmmetallo.tasks.masks.stitching import stitch_mask, tile_logits
from mmmetallo.tasks.result import Measured, Network, Result, Wording


@dataclass(frozen=True)
class Masks(Result):
    task, kind, share, has_outlines = "segmentation", "masks", "area_fraction", True
    marks, size_column = "classes", "diameter_px"
    wording = Wording(
        noun="particle",
        definition="A particle is a region of one class whose pixels meet at sides or corners.",
        size="Equivalent diameter",
        size_meaning="the diameter of the disc with a particle's area",
    )
    headline_scores, class_scores = ("mIoU", "accuracy"), ("IoU", "Dice")

    mask: np.ndarray  # (H, W) uint8: 0 the matrix, k + 1 class k
    confidence: np.ndarray | None = None  # (H, W) uint8, if the card needs it

    @classmethod
    def find(
        cls, network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
    ) -> "Masks":
        scale = find_scale(network, image, card, valid)
        seen = rescale(image, scale)
        tiles = tile_logits(network, seen, card)
        needs_confidence = card.speck_confidences or card.least_confidence
        confidence = np.zeros(image.shape[:2], np.uint8) if needs_confidence else None
        mask = stitch_mask(tiles, seen.shape[:2], image.shape[:2], confidence)
        if valid is not None:
            mask *= valid
        if confidence is not None:
            remove_doubtful(mask, confidence, card.speck_confidences)
        remove_specks(mask, card.rescaled(scale).speck_areas)
        return cls(mask, confidence, unfamiliar=doubt(mask, confidence, card, valid))

    @classmethod
    def nothing(cls, size: tuple[int, ...]) -> "Masks":
        return cls(np.zeros(size, np.uint8))

    @classmethod
    def of_labels(cls, sample: Sample) -> "Masks":
        mask = sample.read_mask()
        return cls(mask * (mask != IGNORED))

    def is_empty(self, valid: np.ndarray | None) -> bool:
        return is_next_to_nothing(self.mask, valid)

    def within(self, valid: np.ndarray) -> "Masks":
        return replace(self, mask=self.mask * valid)

    def measure(self, index: int, size: tuple[int, ...], valid: np.ndarray | None) -> Measured:
        own = self.mask == index + 1
        chords = count_interceptions(own, valid)
        return Measured(measure_particles(own, valid=valid), {"chords": chords})

    def measure_grains(self, index: int, valid: np.ndarray | None, least_px: float | None) -> dict:
        is_matrix = self.mask == 0 if valid is None else (self.mask == 0) & valid
        ids = grow_over_lines(self.mask == index + 1, is_matrix)
        table = with_least_size(measure_objects(ids, valid), self.size_column, least_px)
        grains = count_grains(table, table["area_px"], count_interceptions(ids, valid))
        return {"grains": grains._replace(are_numbered=False)}

    def measure_layer(self, index: int, valid: np.ndarray | None) -> dict:
        return {"layer": measure_layer(self.mask == index + 1, valid, self.mask > 0)}

    @staticmethod
    def tally(measured: Measured, field_px: int, pixel_size: float | None) -> ParticleTally:
        objects, totals = measured
        tally = tally_particles(objects, field_px, totals["chords"], pixel_size)
        tally = replace(tally, layer=Layer(*totals.get("layer", ())))
        return replace(tally, grains=Grains(*totals["grains"])) if "grains" in totals else tally

    summarise = staticmethod(summarise_particles)

    def draw(
        self, image: np.ndarray, zoom: float = 1, corner: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        return draw_mask(image, labels_under(image, self.mask, zoom, corner))

    def shapes(self, classes: Sequence[str]) -> list[dict]:
        return list(polygons(self.mask, classes))

    def label_images(self, valid: np.ndarray | None) -> dict[str, np.ndarray]:
        mask = self.mask if valid is None else np.where(valid, self.mask, np.uint8(IGNORED))
        return {"masks/{}.png": mask}

    def match(self, sample: Sample, card: ModelCard) -> np.ndarray:
        return confusion_matrix(self.mask, sample.read_mask(), len(card.classes) + 1)

    @staticmethod
    def score(matches: Sequence[np.ndarray], card: ModelCard) -> dict[str, Any]:
        return score_masks(matches, (card.background, *card.classes))
