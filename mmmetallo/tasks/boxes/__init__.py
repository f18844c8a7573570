"""Boxes: a class, a rectangle and a score for each object."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from mmmetallo.imaging.draw import draw_boxes
from mmmetallo.imaging.tiling import plan_tiles, rescale
from mmmetallo.labels import Sample
from mmmetallo.labels.formats.labelme_writer import rectangles
from mmmetallo.measure.boxes import covered_pixels, measure_boxes
from mmmetallo.measure.summary import Asked, Figures, summarise_grains, summarise_objects
from mmmetallo.measure.tally import Tally, tally_boxes
from mmmetallo.tasks.boxes.scores import BoxMatches, match_boxes, score_boxes
from mmmetallo.tasks.boxes.stitching import stitch_boxes, tile_boxes
from mmmetallo.tasks.boxes.voting import Found
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.result import Measured, Network, Result, Wording

_NONE = Found(np.zeros((0, 4)), np.zeros(0, int), np.zeros(0, np.float32))


@dataclass(frozen=True)
class Boxes(Result):
    task, kind, share, has_outlines = "detection", "boxes", "box_coverage", False
    marks = None
    size_column = "box_size_px"
    wording = Wording(
        noun="box",
        definition="Each object is given as the upright rectangle around it.",
        size="Box size",
        size_meaning="the side of the square with a box's area",
        note="Box coverage is the share of the field inside any box. It is not a phase fraction.",
    )
    headline_scores = "mAP", "AP50", "AP75"
    class_scores = "AP50", "precision", "recall", "F1"
    few_objects = 30

    boxes: np.ndarray  # (N, 4) x1, y1, x2, y2
    box_classes: np.ndarray
    scores: np.ndarray  # NaN for a box that a person drew
    weak: Found = field(default=_NONE, repr=False)  # below the threshold: they count in AP alone

    @classmethod
    def find(
        cls, network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
    ) -> "Boxes":
        seen = rescale(image, card.input_scale)
        tiles = plan_tiles(seen.shape[0], seen.shape[1], card.tile_size, card.tile_margin)
        sure, weak = {}, {}
        for tile in chain(*tiles):
            dense = network(tile.cut(seen))
            found = tile_boxes(tile, dense["scores"], dense["boxes"], card)
            is_sure = found.scores >= card.score_threshold
            sure[tile], weak[tile] = found.select(is_sure), found.select(~is_sure)

        def stitched(by_tile: dict) -> Found:
            found = stitch_boxes(tiles, by_tile, card.tile_size / 2)  # the side that it trained on
            full, shrunk = np.tile(image.shape[1::-1], 2), np.tile(seen.shape[1::-1], 2)
            return found._replace(boxes=found.boxes * full / shrunk)

        return cls(*stitched(sure), stitched(weak))

    @classmethod
    def nothing(cls, size: tuple[int, ...]) -> "Boxes":
        return cls(*_NONE)

    @classmethod
    def of_labels(cls, sample: Sample) -> "Boxes":
        boxes, classes, _ = sample.read_boxes()
        return cls(boxes, classes, np.full(len(boxes), np.nan))

    def within(self, valid: np.ndarray) -> "Boxes":
        def centred_inside(found: Found) -> Found:
            centres = (found.boxes[:, :2] + found.boxes[:, 2:]) / 2
            x, y = np.minimum(centres.astype(int), np.array(valid.shape[::-1]) - 1).T
            return found.select(valid[y, x])

        boxes, classes, scores = centred_inside(self._sure)
        weak = centred_inside(self.weak)
        return replace(self, boxes=boxes, box_classes=classes, scores=scores, weak=weak)

    def measure(self, index: int, size: tuple[int, ...], valid: np.ndarray | None) -> Measured:
        own = self._sure.select(self.box_classes == index)
        objects = {"score": own.scores, **measure_boxes(own.boxes, size)}
        return Measured(objects, {"covered_px": covered_pixels(own.boxes, size, valid)})

    @staticmethod
    def tally(measured: Measured, field_px: int, pixel_size: float | None) -> Tally:
        return tally_boxes(measured.objects, field_px, measured.totals["covered_px"], pixel_size)

    @staticmethod
    def summarise(fields: Sequence[Tally], asked: Asked) -> Figures:
        figures = summarise_objects(fields, Boxes.share)
        return figures | summarise_grains(fields) if asked.grain_size else figures

    def draw(
        self, image: np.ndarray, zoom: float = 1, corner: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        return draw_boxes(image, self.boxes * zoom - np.tile(corner, 2), self.box_classes)

    def shapes(self, classes: Sequence[str]) -> list[dict]:
        drawn = rectangles(self.boxes, (classes[index] for index in self.box_classes))
        notes = ("" if np.isnan(score) else f"score {score:.2f}" for score in self.scores)
        return [shape | {"description": note} for shape, note in zip(drawn, notes, strict=True)]

    def match(self, sample: Sample, card: ModelCard) -> BoxMatches:
        boxes, classes, scores = map(np.concatenate, zip(self._sure, self.weak, strict=True))
        return match_boxes(boxes, scores, classes, *sample.read_boxes())

    @staticmethod
    def score(matches: Sequence[BoxMatches], card: ModelCard) -> dict[str, Any]:
        return score_boxes(matches, card.classes, card.score_threshold)

    @property
    def _sure(self) -> Found:
        return Found(self.boxes, self.box_classes, self.scores)
