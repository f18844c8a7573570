"""A fitted quick model, and its file: plain JSON that names the trunk by its digest."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.files import write_text
from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.inference.familiarity import judge
from mmmetallo.inference.model import Particles
from mmmetallo.inference.quick.exposure import Exposure
from mmmetallo.inference.quick.features import Features
from mmmetallo.inference.quick.maps import FEATURES, TRUNK_SHA256, Map, edge_guide, weighted_sums
from mmmetallo.inference.quick.refining import refined_mask
from mmmetallo.tasks import Masks, ModelCard

FILE_NAME = "quick.json"
FORMAT_VERSION = 1
ONE_PHASE = 0.3  # of the usual contrast; a field with less has no outlines to take an exposure from
FLAT = "It has far lower contrast than the model's training images. It may hold only one phase."


class Guess(NamedTuple):
    mask: np.ndarray  # (H, W) uint8: 0 the background, k + 1 class k
    doubt: np.ndarray  # (H, W) uint8: 255 where no class is more likely than not


@dataclass(eq=False)
class QuickModel:
    card: ModelCard
    weights: np.ndarray  # (classes + 1, FEATURES)
    biases: np.ndarray
    exposure: Exposure  # the usual one of the images that it was taught on
    name: str = "quick"

    def __post_init__(self) -> None:
        self.sha256 = hashlib.sha256(self._to_json().encode()).hexdigest()

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Masks:
        features = Features(image, valid, kept=0)
        return Masks(self.guess(features).mask, unfamiliar=self.unfamiliar(features))

    def unfamiliar(self, features: Features) -> str | None:
        """Why the image is unlike those that the model was taught on, or None if it is not."""
        if self._is_flat(features):
            return FLAT
        reference = self.card.familiarity
        return (
            judge(reference, specimen_view(features.image, features.valid)) if reference else None
        )

    def guess(self, features: Features, box: tuple[int, int, int, int] | None = None) -> Guess:
        """For the whole image, or for the box x1, y1, x2, y2. Both are 0 outside the valid area."""
        if self._is_flat(features):  # or its noise would be stretched into phases
            features = Features(features.image, features.valid, 0, self.exposure)
        start, end = np.reshape(box or (0, 0, *features.image.shape[1::-1]), (2, 2))
        found = np.zeros((2, *(end - start)[::-1]), np.uint8)
        for tile in features.tiles:
            shared = np.clip(np.reshape(tile.core, (2, 2)), start, end)
            if (shared[1] > shared[0]).all():
                own = self._classify(features.maps(tile))
                found[_span(shared - start)] = own[_span(shared - tile.window[:2])]
        if features.valid is not None:
            found *= features.valid[start[1] : end[1], start[0] : end[0]]
        return Guess(*found)

    def chances(self, maps: list[Map]) -> np.ndarray:
        """(classes + 1, H, W), as the classifier gives them."""
        logits = weighted_sums(maps, self.weights)
        logits += self.biases[:, None, None]
        # The floor keeps clear of denormal numbers, which are slow.
        chances = np.exp((logits - logits.max(axis=0)).clip(-20))
        return chances / chances.sum(axis=0)

    def _is_flat(self, features: Features) -> bool:
        return features.exposure.contrast < ONE_PHASE * self.exposure.contrast

    def _classify(self, maps: list[Map]) -> np.ndarray:
        """The mask and the doubt of one tile, stacked."""
        chances = self.chances(maps)
        doubt = (510 * (1 - chances.max(axis=0))).clip(0, 255).astype(np.uint8)
        return np.array([refined_mask(chances, edge_guide(maps)), doubt])

    def save(self, folder: Path) -> None:
        write_text(folder / FILE_NAME, self._to_json())

    def _to_json(self) -> str:
        entries = {
            "format_version": FORMAT_VERSION,
            "trunk_sha256": TRUNK_SHA256,
            "card": asdict(self.card),
            "level": self.exposure.level.tolist(),
            "contrast": self.exposure.contrast,
            "biases": self.biases.tolist(),
            "weights": self.weights.tolist(),
        }
        return json.dumps(entries)


def load_quick(path: Path, name: str) -> QuickModel:
    try:
        entries = json.loads(path.read_bytes())
        if (entries["format_version"], entries["trunk_sha256"]) == (FORMAT_VERSION, TRUNK_SHA256):
            return _from_entries(entries, name)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or is no quick model. Copy it again, or train it again."
        ) from error
    raise InputError(f"{path} was written by a later mmmetallo. Upgrade mmmetallo.")


def _from_entries(entries: dict, name: str) -> QuickModel:
    card = ModelCard.from_fields(entries["card"])
    count = len(card.classes) + 1
    weights = np.asarray_chkfinite(entries["weights"], np.float32).reshape(count, FEATURES)
    biases = np.asarray_chkfinite(entries["biases"], np.float32).reshape(count)
    level = np.asarray_chkfinite(entries["level"], float).reshape(3)
    return QuickModel(card, weights, biases, Exposure(level, float(entries["contrast"])), name)


def _span(corners: np.ndarray) -> tuple[slice, ...]:
    (left, top), (right, bottom) = corners
    return slice(None), slice(top, bottom), slice(left, right)
