"""Making Adam and its kind step quickly."""

from typing import Any

import torch
from torch.optim import Optimizer

ADAMS = "Adam", "AdamW", "mmmetallo.Muon"
# torch 2.4 can fuse too, but on CUDA it rejects the gradients of channels-last weights.
CAN_FUSE = torch.__version__ >= "2.5"


def fused(optimizer: dict) -> dict:
    """Unfused, Adam takes a fifth of a small batch's step on the CPU."""
    is_adam = optimizer["type"] in ADAMS and "foreach" not in optimizer
    return {"fused": True, **optimizer} if is_adam and CAN_FUSE else optimizer


def step_in_few_groups(optimizer: Optimizer) -> None:
    """`paramwise_cfg` makes a group of each weight, and a GPU would update them one by one.

    Those with equal settings are joined only during a step, so schedulers and checkpoints
    keep mmengine's groups.
    """
    originals: list[list[dict]] = []  # a stack, as a subclass's step may call its parent's

    def join(*_: Any) -> None:
        originals.append(optimizer.param_groups)
        joined: dict[str, dict] = {}
        for group in optimizer.param_groups:
            settings: dict = group | {"params": []}
            joined.setdefault(repr(settings), settings)["params"] += group["params"]
        optimizer.param_groups = list(joined.values())

    def restore(*_: Any) -> None:
        optimizer.param_groups = originals.pop()

    optimizer.register_step_pre_hook(join)
    optimizer.register_step_post_hook(restore)
