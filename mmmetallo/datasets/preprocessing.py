"""The preprocessing stages of `mmmetallo.imaging` as transforms for mmseg and mmdet pipelines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform

from mmmetallo.errors import InputError
from mmmetallo.imaging.cache import apply_chain_cached
from mmmetallo.imaging.chain import Step, apply_chain, complete_step
from mmmetallo.imaging.halos import as_dtype
from mmmetallo.registry import TRANSFORMS


class Stage(BaseTransform):
    """Runs one stage on `results["img"]`, BGR or grey from 0 to 255, keeping its shape and dtype.

    The keyword arguments are those of the stage's function. `cache` keeps results on disk.
    """

    name: str
    worth_caching = True

    def __init__(self, *, cache: bool = True, **parameters: Any) -> None:
        self.step = complete_step({**parameters, "name": self.name})
        self.cache = cache and self.worth_caching

    def transform(self, results: dict) -> dict:
        image = results["img"]
        channels = as_dtype(np.atleast_3d(image), np.dtype(np.uint8))
        rgb_or_grey = channels[..., 2::-1] if channels.shape[2] >= 3 else channels[..., 0]
        grey = apply_chain(rgb_or_grey, [{"name": "grey"}])
        grey = (apply_chain_cached if self.cache else apply_chain)(grey, [self.step])
        results["img"] = (
            np.dstack([grey] * channels.shape[2]).reshape(image.shape).astype(image.dtype)
        )
        return results

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.step})"


@TRANSFORMS.register_module()
class Grey(Stage):
    name, worth_caching = "grey", False


@TRANSFORMS.register_module()
class PRPCA(Stage):
    name = "prpca"


@TRANSFORMS.register_module()
class ButterworthSharpen(Stage):
    name = "sharpen"


@TRANSFORMS.register_module()
class Sauvola(Stage):
    name = "sauvola"


@TRANSFORMS.register_module()
class Morphology(Stage):
    name, worth_caching = "morphology", False


def chain_of(pipeline: Sequence[Mapping[str, Any]]) -> list[Step]:
    """The steps with which `apply_chain` gives the very pixels that the pipeline's stages give.

    That holds only if they come straight after loading, so any other place is an InputError.
    """
    steps, obstacle = [], None
    for transform in pipeline:
        arguments = {
            key: value for key, value in transform.items() if key not in ("type", "_scope_")
        }
        stage = stage_of(transform)
        if not stage and "Load" not in _type_name(transform):
            obstacle = obstacle or _type_name(transform)
        if obstacle and (misplaced := next(_stages_within(transform), None)):
            raise InputError(
                f"{misplaced.__name__} comes after or within {obstacle}, so it cannot travel with"
                " the model. Move it to just after the pipeline's loading steps."
            )
        if stage:
            steps.append(stage(**arguments).step)
    return steps


def _type_name(transform: Mapping[str, Any]) -> str:
    kind = transform.get("type", "")
    return str(getattr(kind, "__name__", kind)).removeprefix("mmmetallo.")


def stage_of(transform: Mapping[str, Any]) -> type[Stage] | None:
    return {stage.__name__: stage for stage in Stage.__subclasses__()}.get(_type_name(transform))


def _stages_within(config: Any) -> Iterator[type[Stage]]:
    if isinstance(config, Mapping):
        if stage := stage_of(config):
            yield stage
        config = list(config.values())
    if isinstance(config, list | tuple):
        for part in config:
            yield from _stages_within(part)
