"""The stand-in for `mmcv._ext`, mmcv's compiled ops."""

from collections.abc import Callable
from typing import NoReturn

import torchvision
from torch import Tensor


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    boxes = boxes.float() + boxes.new_tensor([0, 0, offset, offset])
    return torchvision.ops.nms(boxes, scores.float(), iou_threshold)


def __getattr__(name: str) -> Callable[..., NoReturn]:
    """mmcv looks up every op on import, so a missing one may fail only when it is called."""
    if name.startswith("__"):
        raise AttributeError(name)

    def missing(*args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(
            f"The op {name!r} needs compiled mmcv; mmcv-lite is installed, and mmmetallo has no "
            "stand-in for this op. Install mmcv 2.1.0 in place of mmcv-lite."
        )

    return missing
