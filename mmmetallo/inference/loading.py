"""Finding the model that a name or a path stands for."""

from pathlib import Path

from mmmetallo.errors import InputError
from mmmetallo.inference.model import Model
from mmmetallo.inference.threshold import ThresholdModel


def load_model(spec: str | Path) -> Model:
    if spec == "threshold":
        return ThresholdModel()
    raise InputError(f"There is no model {spec}.")
