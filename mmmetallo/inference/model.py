"""What every model takes and gives."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from mmmetallo.inference.card import ModelCard

Polarity = Literal["bright", "dark"]
Particles = Literal["auto", "bright", "dark"]


@dataclass(frozen=True)
class Prediction:
    """A mask or boxes, always at the image's own resolution."""

    mask: np.ndarray | None = None  # (H, W) uint8, 0 the matrix
    boxes: np.ndarray | None = None  # (N, 4) x1, y1, x2, y2
    box_classes: np.ndarray | None = None
    scores: np.ndarray | None = None
    polarity: Polarity | None = None  # None where the model takes images as they are
    unfamiliar: str | None = None  # why the image is unlike the model's training data


class Model(Protocol):
    card: ModelCard
    name: str
    sha256: str

    def predict(self, image: np.ndarray, particles: Particles = "auto") -> Prediction: ...


class Network(Protocol):
    """The graph that docs/models.md describes, on one (H, W, 3) RGB tile.

    A detector returns "scores" and "boxes". A segmentor returns "logits" and, if it pools
    globally, "pooled". Given the "pooled" of another call as `held`, it uses that instead.
    """

    def __call__(
        self, tile: np.ndarray, held: np.ndarray | None = None
    ) -> dict[str, np.ndarray]: ...
