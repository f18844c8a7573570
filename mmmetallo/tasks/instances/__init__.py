"""Numbered objects, which stay apart where they touch: grains, and the particles of a powder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from mmmetallo.imaging.draw import draw_objects, labels_under
from mmmetallo.labels import Sample
from mmmetallo.labels.formats.labelme_writer import object_polygons
from mmmetallo.labels.names import class_key
from mmmetallo.labels.objects import id_areas, objects_of
from mmmetallo.measure.particles import measure_objects
from mmmetallo.measure.stereology import count_interceptions
from mmmetallo.measure.summary import Asked, Figures, summarise_particles, volume_percentiles
from mmmetallo.measure.tally import ParticleTally
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.instances.hills import strips
from mmmetallo.tasks.instances.scores import match_objects, score_objects
from mmmetallo.tasks.instances.stitching import find_objects
from mmmetallo.tasks.masks import Masks
from mmmetallo.tasks.result import Measured, Network, Result, Wording

HEAP_COVER = 0.6  # of the area


@dataclass(frozen=True)
class Instances(Result):
    task, kind, share, has_outlines = "instances", "instances", "area_fraction", True
    marks, size_column = "objects", "diameter_px"
    wording = Wording(
        noun="object",
        definition="Each object has a number of its own, so those that touch stay apart.",
        size="Equivalent diameter",
        size_meaning="the diameter of the disc with an object's area",
        note="Overlays colour each object by its size: blue under the typical one, red over it.",
    )
    headline_scores = "Jaccard", "F1", "PQ"
    class_scores = "Jaccard", "precision", "recall", "PQ"
    few_objects = 30

    ids: np.ndarray  # (H, W) int32 from 1 to N; 0 is none
    classes: np.ndarray  # (N,)

    @property
    def mask(self) -> np.ndarray:
        """(H, W) uint8: 0 the matrix, k + 1 class k."""
        return self._indices[self.ids]

    @classmethod
    def find(
        cls, network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
    ) -> "Instances":
        ids, classes, reason = find_objects(network, image, card, valid)
        return cls(ids, classes, unfamiliar=reason)

    @classmethod
    def nothing(cls, size: tuple[int, ...]) -> "Instances":
        return cls(np.zeros(size, np.int32), np.zeros(0, np.int64))

    @classmethod
    def of_labels(cls, sample: Sample) -> "Instances":
        objects, valid = cls(*sample.read_objects()), sample.read_valid()
        return objects if valid is None else objects.within(valid)

    @staticmethod
    def are_grains(name: str) -> bool:
        return class_key(name) in ("grain", "grains")

    def is_heap(self, valid: np.ndarray, classes: Sequence[str]) -> bool:
        is_dense = np.count_nonzero(self.ids) > HEAP_COVER * np.count_nonzero(valid)
        return is_dense and not any(map(self.are_grains, classes))

    def within(self, valid: np.ndarray) -> "Instances":
        ids, classes = objects_of((self.ids * valid, self._indices))
        return replace(self, ids=ids, classes=classes)

    def measure(self, index: int, size: tuple[int, ...], valid: np.ndarray | None) -> Measured:
        is_all = (self.classes == index).all()
        own = self.ids if is_all else self.ids * (self.mask == index + 1)
        return Measured(measure_objects(own, valid), {"chords": count_interceptions(own, valid)})

    def measure_layer(self, index: int, valid: np.ndarray | None) -> dict:
        return Masks(self.mask).measure_layer(index, valid)

    tally = staticmethod(Masks.tally)

    @staticmethod
    def summarise(fields: Sequence[ParticleTally], asked: Asked) -> Figures:
        figures = summarise_particles(fields, asked)
        return figures if asked.grain_size else figures | volume_percentiles(fields)

    def draw(
        self, image: np.ndarray, zoom: float = 1, corner: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        shown = labels_under(image, self.ids, zoom, corner)
        return draw_objects(image, shown, self._areas, self.classes)

    def shapes(self, classes: Sequence[str]) -> list[dict]:
        return list(object_polygons(self.ids, [classes[index] for index in self.classes]))

    def label_images(self, valid: np.ndarray | None) -> dict[str, np.ndarray]:
        ids = self.ids.astype(np.uint16) if len(self.classes) < 2**16 else self.ids
        return {"instances/{}.tif": ids, **Masks(self.mask).label_images(valid)}

    def match(self, sample: Sample, card: ModelCard) -> np.ndarray:
        true, valid = sample.read_objects(), sample.read_valid()
        return match_objects(self.ids, self.classes, *true, len(card.classes), valid)

    @staticmethod
    def score(matches: Sequence[np.ndarray], card: ModelCard) -> dict[str, Any]:
        return score_objects(matches, card.classes)

    @cached_property
    def _areas(self) -> np.ndarray:
        parts = (id_areas(self.ids[rows], len(self.classes) + 1) for rows in strips(self.ids))
        return reduce(np.add, parts)[1:]

    @property
    def _indices(self) -> np.ndarray:
        return np.r_[0, self.classes + 1].astype(np.uint8)
