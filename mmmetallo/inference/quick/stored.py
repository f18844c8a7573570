"""A quick model as a file: plain JSON, which names by its digest the trunk that it needs."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.inference.quick.maps import FEATURES, TRUNK_SHA256
from mmmetallo.tasks import ModelCard

FILE_NAME = "quick.json"
FORMAT_VERSION = 1


def encode(card: ModelCard, weights: np.ndarray, biases: np.ndarray) -> str:
    entries = {
        "format_version": FORMAT_VERSION,
        "trunk_sha256": TRUNK_SHA256,
        "card": asdict(card),
        "biases": biases.tolist(),
        "weights": weights.tolist(),
    }
    return json.dumps(entries)


def read(path: Path) -> tuple[ModelCard, np.ndarray, np.ndarray]:
    try:
        entries = json.loads(path.read_bytes())
        if (entries["format_version"], entries["trunk_sha256"]) != (FORMAT_VERSION, TRUNK_SHA256):
            raise InputError(f"{path} was written by a later mmmetallo. Upgrade mmmetallo.")
        card = ModelCard.from_fields(entries["card"])
        classes = len(card.classes) + 1
        weights = np.array(entries["weights"], np.float32).reshape(classes, FEATURES)
        biases = np.array(entries["biases"], np.float32).reshape(classes)
        return card, np.asarray_chkfinite(weights), np.asarray_chkfinite(biases)
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or is no quick model. Copy it again, or train it again."
        ) from error
