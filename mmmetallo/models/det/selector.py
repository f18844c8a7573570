"""SAPD's level selector, which 3S replaces. Shapes as in `candidates`."""

from collections.abc import Sequence

import torch
from mmengine.model import BaseModule
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import roi_align

from mmmetallo.models.det.candidates import Boxes
from mmmetallo.registry import MODELS

CROP = 7  # three unpadded convolutions leave one pixel of it


@MODELS.register_module()
class SAPDSelector(BaseModule):
    """Guesses a box's lowest-loss level from its crops on all levels. Only training uses it."""

    def __init__(
        self,
        *,
        in_channels: int,
        strides: Sequence[int],
        channels: int = 256,
        loss_weight: float = 0.1,
    ) -> None:
        # An init_cfg of its own, or the head's narrow normal would leave nothing of the crops.
        super().__init__({"type": "Kaiming", "layer": "Conv2d"})
        self.strides, self.loss_weight = strides, loss_weight
        self.layers = nn.Sequential(
            nn.Conv2d(in_channels * len(strides), channels, 3),
            nn.ReLU(),
            nn.Conv2d(channels, channels, 3),
            nn.ReLU(),
            nn.Conv2d(channels, channels, 3),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(channels, len(strides)),
        )

    def forward(self, levels: Sequence[Tensor], boxes: Boxes) -> Tensor:
        """(G, L) logits."""
        regions = torch.cat([boxes.images[:, None], boxes.corners], dim=1)
        crops = [
            roi_align(level.float(), regions, CROP, 1 / stride, sampling_ratio=1, aligned=True)
            for level, stride in zip(levels, self.strides, strict=True)
        ]
        return self.layers(torch.cat(crops, dim=1)).float()

    def loss(self, logits: Tensor, best_levels: Tensor) -> Tensor:
        total = F.cross_entropy(logits, best_levels, reduction="sum")
        return self.loss_weight * total / max(len(logits), 1)
