"""The attention-aware lightweight feature pyramid."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from mmengine.model import BaseModule
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.registry import MODELS


@MODELS.register_module()
class ALFP(BaseModule):
    """Eq 11 and 12: gate each level by itself and its coarser neighbour; `neck=[FPN, ALFP]`.

    The neighbour is resized up (the paper says down) and the top level passes through.
    All levels share the two convolutions, as they share the head, so any pyramid fits.
    """

    def __init__(self, *, in_channels: int = 256, init_cfg: dict | None = None) -> None:
        super().__init__(init_cfg)
        self.fine = nn.Conv2d(in_channels, in_channels, 1)
        self.coarse = nn.Conv2d(in_channels, in_channels, 1)

    def gate(self, fine: Tensor, coarse: Tensor) -> Tensor:
        context = F.interpolate(self.coarse(coarse), size=fine.shape[-2:], mode="nearest")
        return torch.sigmoid(F.relu(context + self.fine(fine)))

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return (*(fine * self.gate(fine, coarse) for fine, coarse in pairwise(levels)), levels[-1])
