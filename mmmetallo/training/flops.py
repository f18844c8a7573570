"""The arithmetic that a model needs for an image."""

from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode


@torch.no_grad()
def count_flops(model: Any, batch: dict) -> float:
    """Multiply-adds of convolutions and matrix products, for each image of a test batch.

    OpenMMLab's tables count a multiply-add as one operation, where torch counts two.
    """
    with FlopCounterMode(display=False) as counter:
        model.eval().test_step(batch)
    return counter.get_total_flops() / 2 / len(batch["inputs"])
