"""A preprocessing chain as plain data, so that it can travel in a config and with a model."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.filters import morphology, sauvola, sharpen
from mmmetallo.imaging.reading import to_grey
from mmmetallo.imaging.robust_pca import prpca

Step = dict[str, Any]  # "name", and the keyword arguments of that stage

STAGES: dict[str, Callable[..., np.ndarray]] = {
    "grey": to_grey,
    "prpca": prpca,
    "sharpen": sharpen,
    "sauvola": sauvola,
    "morphology": morphology,
}

CHAINS: dict[str, list[Step]] = {
    "paper-single-phase": [
        {"name": "grey"},
        {"name": "prpca"},
        {"name": "sharpen"},
        {"name": "sauvola", "particles": "bright"},
        {"name": "morphology"},
    ],
    "paper-multi-phase": [
        {"name": "grey"},
        {"name": "prpca"},
        {"name": "sharpen"},
        {"name": "morphology"},
    ],
}


def apply_chain(image: np.ndarray, steps: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Run the steps in order. Every stage works in grey, so only an empty chain keeps colour."""
    for step in [complete_step(step) for step in steps]:
        image = STAGES[step.pop("name")](to_grey(image), **step)
    return image


def complete_step(step: Mapping[str, Any]) -> Step:
    """The step with every default spelled out, so that it keeps its meaning if one changes."""
    name = step.get("name") if isinstance(step, Mapping) else None
    if not isinstance(name, str) or name not in STAGES:
        raise InputError(f"Unknown preprocessing step {step!r}. The names are {', '.join(STAGES)}.")
    _, *parameters = inspect.signature(STAGES[name]).parameters.values()
    defaults = {"name": name} | {parameter.name: parameter.default for parameter in parameters}
    for key, value in step.items():
        if key not in defaults:
            known = ", ".join(parameter.name for parameter in parameters) or "none"
            raise InputError(f"{name} has no parameter {key!r}. It takes {known}.")
        kind = type(defaults[key])
        if not isinstance(value, (int, float) if kind is float else kind):
            raise InputError(
                f"{name}: {key} must be a value like {defaults[key]!r}, not {value!r}."
            )
    return defaults | dict(step)
