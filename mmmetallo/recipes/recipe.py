"""What each task's recipe provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.config import Config
from torch import Tensor

from mmmetallo.errors import InputError
from mmmetallo.imaging.tiling import GRID
from mmmetallo.labels import LabelledSet, Sample, Statistics
from mmmetallo.labels.shapes import ShapeLabels
from mmmetallo.recipes.plan import Plan
from mmmetallo.tasks import Result

Predict = Callable[..., Result]  # of a sample, with changes to the model's card as keywords


class Recipe(ABC):
    name: ClassVar[str]  # of our own network for the task
    task: ClassVar[type[Result]]
    base: ClassVar[str]  # that network's config, below configs/
    scope: ClassVar[str]  # the toolbox
    dataset: ClassVar[str]
    pack: ClassVar[str]
    metric: ClassVar[str]
    curves: ClassVar[tuple[str, ...]]  # the validation scores to plot; the first is shown live
    padding: ClassVar[str]  # of a tile, as `torch.nn.functional.pad` names it

    @abstractmethod
    def takes(self, model: dict) -> bool:
        """Whether the `model` of a config is for this task."""

    @abstractmethod
    def head_classes(self, background: str, classes: Sequence[str]) -> tuple[str, ...]:
        """The classes as the toolbox's datasets and heads list them."""

    def check_labels(self, labelled: LabelledSet) -> None:
        """Refuse those that a network for this task cannot learn from."""
        if self.task.has_outlines and labelled.samples and all(map(_is_boxes, labelled.samples)):
            raise InputError(
                f"{labelled.root} has only boxes, and this model needs masks. Use sasapd."
            )
        if labelled.declaration.partial and self.task.kind != "masks":
            raise InputError(
                f"{labelled.root} is partly labelled, which this model cannot use. "
                "Use maunet or quick."
            )

    @abstractmethod
    def blank_sample(self, size: tuple[int, ...]) -> Any:
        """The toolbox's data sample for an unlabelled image of this height and width."""

    @abstractmethod
    def draw_targets(self, image: np.ndarray, sample: Any) -> np.ndarray:
        """The image that a pipeline gave, with the labels of its data sample."""

    @abstractmethod
    def plan(self, statistics: Statistics) -> Plan: ...

    def fit_any_network(self, cfg: Config, plan: Plan) -> None:  # noqa: B027
        """Adapt a config of the user's, or our own, to the data."""

    @abstractmethod
    def fit_own_network(self, cfg: Config, plan: Plan) -> None: ...

    @abstractmethod
    def calibrate(
        self, scores: dict[str, float], samples: Sequence[Sample], predict: Predict
    ) -> dict[str, Any]:
        """Fields of the model card, chosen by the last validation's scores or on its samples."""

    @abstractmethod
    def card_fields(self, model: Any, config: dict, classes: Sequence[str]) -> dict[str, Any]:
        """What a trained model's card says besides its task. `classes` are the head's."""

    def size_multiple(self, model: Any) -> int:
        """What a tile is padded to."""
        return GRID

    def is_exportable(self, model: Any) -> bool:
        return True

    @abstractmethod
    def outputs(
        self, model: Any, batch: Tensor, size: tuple[int, int], held: Tensor | None
    ) -> dict[str, Tensor]:
        """What the task's `find` takes, for one normalised tile that was `size` before padding."""

    @abstractmethod
    def keep(self, records: dict[str, list], folder: Path) -> dict[str, Any]:
        """What a benchmark stores to pool folds, of each metric's records by its class's name."""

    @abstractmethod
    def pool(self, results: Sequence[dict], folders: Sequence[Path]) -> dict[str, float]:
        """The scores of several folds' stored results, as if they were one test set."""

    @abstractmethod
    def columns(self, classes: Sequence[str], pooled: bool) -> dict[str, str]:
        """The scores of a benchmark's table, by their titles."""


def _is_boxes(sample: Sample) -> bool:
    labels = sample.labels
    return isinstance(labels, ShapeLabels) and not any(shape.parts for shape in labels.shapes)
