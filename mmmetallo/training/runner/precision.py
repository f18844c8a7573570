"""Mixed precision and memory layout, on whichever device is there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from mmengine.optim import OptimWrapper
from torch import nn

from mmmetallo.compat.devices import choose_device
from mmmetallo.registry import OPTIM_WRAPPERS


@OPTIM_WRAPPERS.register_module()
class CpuAmpOptimWrapper(OptimWrapper):
    """Runs the forward pass in bfloat16, which needs no loss scaling."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), torch.autocast("cpu", torch.bfloat16):
            yield


def mixed_precision_wrapper() -> str:
    """The optimiser wrapper's type. A CPU without bfloat16 instructions is faster in float32."""
    if choose_device() == "cuda":
        return "AmpOptimWrapper"
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return "mmmetallo.CpuAmpOptimWrapper" if has_bfloat16() else "OptimWrapper"


def lay_out(model: nn.Module, cfg: Any) -> nn.Module:
    is_safe = choose_device() != "cpu" or not any(map(_overruns_on_avx2, model.modules()))
    is_wanted = cfg.get("channels_last") and is_safe
    return model.to(memory_format=torch.channels_last) if is_wanted else model


def _overruns_on_avx2(layer: nn.Module) -> bool:
    """With channels last, oneDNN's gradient for such a kernel writes past the end of a buffer."""
    if not isinstance(layer, nn.Conv2d):
        return False
    return layer.kernel_size == (1, 1) and layer.stride != (1, 1) and layer.in_channels % 8 > 0


def compute_losses_in_float32(model: nn.Module) -> None:
    """Under autocast, stock dense heads compute theirs roughly or (AutoAssign) not at all."""
    if hasattr(head := getattr(model, "bbox_head", None), "loss_by_feat"):
        head.loss_by_feat = partial(_in_float32, head.loss_by_feat)  # type: ignore[union-attr]


def _in_float32(loss: Callable, *inputs: Any, **options: Any) -> dict:
    with torch.autocast(choose_device(), enabled=False):
        return loss(*_as_float32(inputs), **options)


def _as_float32(outputs: Any) -> Any:
    if isinstance(outputs, list | tuple):
        return type(outputs)(map(_as_float32, outputs))
    return outputs.float() if torch.is_tensor(outputs) and outputs.is_floating_point() else outputs
