"""Where a field's mask or boxes come from: a model, or the user's own mask files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from mmmetallo.analysis.fields import Field
from mmmetallo.errors import InputError
from mmmetallo.imaging import data_bar_rows, read_image
from mmmetallo.inference import Prediction, load_model
from mmmetallo.inference.model import Particles


class Observation(NamedTuple):
    frame: np.ndarray  # the whole image
    data_bar: int
    found: Prediction  # in the rows above the data bar


class Source(Protocol):
    writes_labels: bool  # masks and LabelMe files
    warnings: list[str]

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        """Describe the source in full: a field is measured again if any of this changes."""

    def observe(self, field: Field, data_bar: int | None) -> Observation: ...


class ModelSource:
    writes_labels = True

    def __init__(self, model: str | Path, particles: Particles) -> None:
        if particles not in ("auto", "bright", "dark"):
            raise InputError(f"--particles is auto, bright or dark, not {particles!r}.")
        self.model, self.particles = load_model(model), particles
        self.warnings: list[str] = []

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        card = self.model.card
        specks = {"speck_areas": list(card.speck_areas)} if card.speck_areas else {}
        return {
            "model": self.model.name,
            "sha256": self.model.sha256,
            "task": card.task,
            "classes": list(card.classes),
            "description": card.description,
            "credit": card.credit,
            "licence": card.licence,
            "preprocessing": card.preprocessing,
            "input_scale": card.input_scale,
            "score_threshold": card.score_threshold if card.task == "detection" else None,
            "particles": self.particles,
            **specks,
        }

    def observe(self, field: Field, data_bar: int | None) -> Observation:
        frame = read_image(field.path, field.page)
        rows = data_bar_rows(field.path, frame, field.page) if data_bar is None else data_bar
        found = self.model.predict(above_data_bar(frame, rows), self.particles)
        return Observation(frame, rows, found)


def above_data_bar(frame: np.ndarray, rows: int) -> np.ndarray:
    if rows >= len(frame):
        raise InputError(f"a data bar of {rows} rows leaves none of its {len(frame)}. Give fewer.")
    return frame[: len(frame) - rows]
