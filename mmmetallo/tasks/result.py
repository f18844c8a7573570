"""What every kind of result can do. A subclass is a task, and its instances are its results."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from mmmetallo.labels import Sample
from mmmetallo.measure.particles import Table
from mmmetallo.measure.summary import Asked, Figures
from mmmetallo.measure.tally import Tally
from mmmetallo.tasks.card import ModelCard

Polarity = Literal["bright", "dark"]


class Network(Protocol):
    """The graph that docs/research/python.md describes, on one grey or RGB tile.

    If it pools globally, it returns those values as "pooled". Given the "pooled" of another call
    as `held`, it uses that instead.
    """

    def __call__(
        self, tile: np.ndarray, held: np.ndarray | None = None
    ) -> dict[str, np.ndarray]: ...


class Measured(NamedTuple):
    """One class in one field."""

    objects: Table
    totals: dict[str, Any]  # figures of the whole field, such as chords; storable as JSON


class Wording(NamedTuple):
    """How the report speaks of a task's objects."""

    noun: str
    definition: str
    size: str
    size_meaning: str
    note: str = ""  # stands below the results


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """What is in one field, at the image's own resolution. Classes count without the matrix.

    `valid` is always a mask of the pixels that count, or None if all do.
    """

    task: ClassVar[str]  # its name in model cards and summary.json
    kind: ClassVar[str]  # the `LabelledSet.kind` that suits it
    marks: ClassVar[str | None]  # the value of `marks` in labels.yaml for such labels
    has_outlines: ClassVar[bool]  # and so shapes, chords, banding and nodularity
    share: ClassVar[str]  # the name of the figure for how much of a field is covered
    size_column: ClassVar[str]  # in pixels: what --min-size is compared with
    wording: ClassVar[Wording]
    headline_scores: ClassVar[tuple[str, ...]]
    class_scores: ClassVar[tuple[str, ...]]  # those that the terminal shows
    few_objects: ClassVar[int] = 0  # a class with fewer true objects gets a warning on its scores

    polarity: Polarity | None = None  # None where the model takes images as they are
    unfamiliar: str | None = None  # why the image is unlike the model's training data
    unseen: tuple[int, ...] = ()  # classes that it cannot show, such as pearlite before etching

    @classmethod
    @abstractmethod
    def find(
        cls, network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
    ) -> "Result":
        """Run the network on the tiles of a preprocessed image, and stitch what it gives.

        The scale and any doubts are judged by what is found in the `valid` pixels.
        """

    @classmethod
    @abstractmethod
    def nothing(cls, size: tuple[int, ...]) -> "Result": ...

    @classmethod
    @abstractmethod
    def of_labels(cls, sample: Sample) -> "Result": ...

    @staticmethod
    def are_grains(name: str) -> bool:
        """Whether a class of this name gets its grain size without being asked."""
        return False

    def is_empty(self, valid: np.ndarray | None) -> bool:
        """Whether it is known to hold too little to matter."""
        return False

    def is_heap(self, valid: np.ndarray, classes: Sequence[str]) -> bool:
        """Whether the valid area is mostly loose particles, and so no section of a solid."""
        return False

    @abstractmethod
    def within(self, valid: np.ndarray) -> "Result":
        """Without what lies outside the valid area."""

    @abstractmethod
    def measure(self, index: int, size: tuple[int, ...], valid: np.ndarray | None) -> Measured: ...

    def measure_grains(self, index: int, valid: np.ndarray | None, least_px: float | None) -> dict:
        """Further totals, where a class's grains are not its objects as they are."""
        return {}

    def measure_layer(self, index: int, valid: np.ndarray | None) -> dict:
        """Further totals, where a class is a layer. Only outlines give them."""
        return {}

    @staticmethod
    @abstractmethod
    def tally(measured: Measured, field_px: int, pixel_size: float | None) -> Tally: ...

    @staticmethod
    @abstractmethod
    def summarise(fields: Sequence[Any], asked: Asked) -> Figures:
        """Pool the tallies of one class."""

    @abstractmethod
    def draw(
        self, image: np.ndarray, zoom: float = 1, corner: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        """An RGB copy of the image, with this on top.

        The image shows the field at `zoom` times its size, from that picture's x, y `corner` on.
        """

    @abstractmethod
    def shapes(self, classes: Sequence[str]) -> list[dict]:
        """As LabelMe stores them."""

    def label_images(self, valid: np.ndarray | None) -> dict[str, np.ndarray]:
        """What to save for other tools, by a path in which {} stands for the field."""
        return {}

    @abstractmethod
    def match(self, sample: Sample, card: ModelCard) -> Any:
        """How this compares with the sample's labels: one of the records that `score` pools."""

    @staticmethod
    @abstractmethod
    def score(matches: Sequence[Any], card: ModelCard) -> dict[str, Any]:
        """Scores by name, with those of each class under "classes"."""


def flat_scores(scores: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    """As mmengine logs them: a class's name follows that of its score."""
    flat = {key: value for key, value in scores.items() if key != "classes"}
    for name, own in scores.get("classes", {}).items():
        flat |= {f"{key}_{name}": value for key, value in own.items()}
    return {prefix + key: value for key, value in flat.items()}


def scores_by_class(
    names: Sequence[str], scores: Mapping[str, np.ndarray]
) -> dict[str, dict[str, float]]:
    return {
        name: {key: float(values[index]) for key, values in scores.items()}
        for index, name in enumerate(names)
    }
