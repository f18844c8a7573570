"""Holding a network's global poolings fixed, so that its output does not depend on the tile."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn


@contextmanager
def holding_pools(model: nn.Module, held: Tensor | None) -> Iterator[list[Tensor]]:
    """Yield a list that collects each global pooling's result, for which `held` may stand in."""
    pooled: list[Tensor] = []

    def hold(_module: nn.Module, _inputs: Any, own: Tensor) -> Tensor:
        if held is not None:
            start = sum(map(len, pooled))
            given = held[start : start + int(own.shape[1])].view(1, -1, 1, 1)
            own = torch.where(given.isnan(), own, given)
        pooled.append(own.flatten())
        return own

    with ExitStack() as hooks:
        for module in filter(_pools_globally, model.modules()):
            hooks.enter_context(module.register_forward_hook(hold))
        yield pooled


def _pools_globally(module: nn.Module) -> bool:
    is_adaptive = isinstance(module, nn.AdaptiveAvgPool2d) and module.output_size in (1, (1, 1))
    return is_adaptive or type(module).__name__ == "GlobalMaxPool"
