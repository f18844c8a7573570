"""Where a field's result comes from: a model, or the user's own mask files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, Picture
from mmmetallo.inference import load_model
from mmmetallo.inference.model import Particles
from mmmetallo.inference.threshold import ThresholdModel
from mmmetallo.tasks import TASKS, Result


class Observation(NamedTuple):
    picture: Picture
    found: Result


class Source(Protocol):
    writes_labels: bool  # masks and LabelMe files
    warnings: list[str]

    def choose(self, files: list[Path]) -> list[Path]:
        """Of the image files that were found, those to measure."""

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        """Describe the source in full: a field is measured again if any of this changes."""

    def observe(self, field: Field, whole_image: bool) -> Observation: ...


class ModelSource:
    writes_labels = True

    def __init__(
        self, model: str | Path, particles: Particles, threshold: float | None = None
    ) -> None:
        if particles not in ("auto", "bright", "dark"):
            raise InputError(f"--particles is auto, bright or dark, not {particles!r}.")
        self.model, self.particles = load_model(model), particles
        if threshold is not None:
            if not isinstance(self.model, ThresholdModel):
                raise InputError(f"{model} takes no --threshold. Add --model threshold.")
            self.model = ThresholdModel(threshold)
        self.warnings: list[str] = []

    def choose(self, files: list[Path]) -> list[Path]:
        return files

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
            "score_threshold": None if TASKS[card.task].has_outlines else card.score_threshold,
            "particles": self.particles,
            **specks,
        }

    def observe(self, field: Field, whole_image: bool) -> Observation:
        picture = field.read() if whole_image else field.read_specimen()
        return Observation(
            picture, self.model.predict(picture.image, self.particles, picture.valid)
        )
