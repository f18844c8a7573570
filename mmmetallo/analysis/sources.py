"""Where a field's result comes from: a model, or the user's own mask files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, Picture
from mmmetallo.inference import load_model
from mmmetallo.inference.model import Particles
from mmmetallo.inference.observing import observe
from mmmetallo.inference.threshold import ThresholdModel
from mmmetallo.ready import DEFAULT, READY
from mmmetallo.tasks import TASKS, Result


class Observation(NamedTuple):
    picture: Picture
    found: Result


class Source(Protocol):
    writes_labels: bool  # masks and LabelMe files
    warnings: list[str]
    options: dict[str, Any]  # its lines in the method file

    def choose(self, files: list[Path]) -> list[Path]:
        """Of the image files that were found, those to measure."""

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        """Describe the source in full: a field is measured again if any of this changes."""

    def observe(self, field: Field, whole_image: bool) -> Observation: ...


def has_weights(model: str | Path) -> bool:
    """A ready model of rules has no file, and so no checksum worth stating."""
    return model not in READY or bool(READY[str(model)].file)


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
        self.options = {"model": model, "particles": particles, "threshold": threshold}
        if has_weights(model):
            self.options["model_sha256"] = self.model.sha256

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ModelSource":
        """The model that a method names, unless it is no longer the same."""
        name = options.get("model", DEFAULT)
        source = cls(name, options.get("particles", "auto"), options.get("threshold"))
        if options.get("model_sha256", source.model.sha256) != source.model.sha256:
            raise InputError(
                f"The model {name} has changed since the method was saved, so its figures may"
                " differ. To use it as it is now, delete the method's line `model_sha256`."
            )
        return source

    def choose(self, files: list[Path]) -> list[Path]:
        return files

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        card = self.model.card
        limits = {"speck_areas": card.speck_areas, "speck_confidences": card.speck_confidences}
        specks = {name: list(each) for name, each in limits.items() if each}
        return {
            "model": self.model.name,
            "sha256": self.model.sha256,
            "task": card.task,
            "classes": list(card.classes),
            "background": card.background,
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
        return self.look_at(picture, field.um_per_px())

    def look_at(self, picture: Picture, um_per_px: float | None) -> Observation:
        return Observation(*observe(self.model, picture, um_per_px, self.particles))
