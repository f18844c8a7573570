"""Mixed precision and memory layout, on whichever device is there."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.optim import OptimWrapper
from torch import nn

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
    if torch.cuda.is_available():
        return "AmpOptimWrapper"
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return "mmmetallo.CpuAmpOptimWrapper" if has_bfloat16() else "OptimWrapper"


def lay_out(model: nn.Module, cfg: Any) -> nn.Module:
    is_wanted = cfg.get("channels_last") and not any(map(_overruns_on_avx2, model.modules()))
    return model.to(memory_format=torch.channels_last) if is_wanted else model


def _overruns_on_avx2(layer: nn.Module) -> bool:
    """With channels last, oneDNN's gradient for such a kernel writes past the end of a buffer."""
    if not isinstance(layer, nn.Conv2d):
        return False
    return layer.kernel_size == (1, 1) and layer.stride != (1, 1) and layer.in_channels % 8 > 0


def compute_losses_in_float32(model: nn.Module) -> None:
    """Stock dense heads would compute theirs in bfloat16, roughly or (AutoAssign) not at all."""
    if head := getattr(model, "bbox_head", None):
        head.register_forward_hook(lambda _head, _levels, outputs: _as_float32(outputs))


def _as_float32(outputs: Any) -> Any:
    if isinstance(outputs, list | tuple):
        return type(outputs)(map(_as_float32, outputs))
    return outputs.float() if torch.is_tensor(outputs) and outputs.is_floating_point() else outputs
