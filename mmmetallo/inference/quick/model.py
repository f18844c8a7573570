"""A fitted quick model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmmetallo.files import write_text
from mmmetallo.inference.model import Particles
from mmmetallo.inference.quick import stored
from mmmetallo.inference.quick.features import Features
from mmmetallo.tasks import Masks, ModelCard


class Guess(NamedTuple):
    mask: np.ndarray  # (H, W) uint8: 0 the background, k + 1 class k
    doubt: np.ndarray  # (H, W) uint8: 255 where two classes are equally likely


@dataclass
class QuickModel:
    card: ModelCard
    weights: np.ndarray  # (classes + 1, features)
    biases: np.ndarray
    name: str = "quick"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self._text().encode()).hexdigest()

    def save(self, folder: Path) -> None:
        write_text(folder / stored.FILE_NAME, self._text())

    def _text(self) -> str:
        return stored.encode(self.card, self.weights, self.biases)

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Masks:
        return Masks(self.guess(Features(image, valid, kept=0)).mask)

    def guess(self, features: Features, box: tuple[int, int, int, int] | None = None) -> Guess:
        """For the whole image, or for the box x1, y1, x2, y2. Both are 0 outside the valid area."""
        mask, doubt = np.zeros((2, *features.image.shape[:2]), np.uint8)
        for tile in features.tiles:
            logits = features.maps(tile)[0] @ self.weights.T + self.biases
            second, best = np.moveaxis(np.sort(logits)[..., -2:], -1, 0)
            tile.cut(mask)[:], tile.cut(doubt)[:] = logits.argmax(-1), 255 * np.exp(second - best)
        if features.valid is not None:
            mask, doubt = mask * features.valid, doubt * features.valid
        left, top, right, bottom = box or (0, 0, *mask.shape[::-1])
        return Guess(mask[top:bottom, left:right], doubt[top:bottom, left:right])
