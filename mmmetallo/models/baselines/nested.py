"""The nested decoder of UNet++ (Zhou et al., 2018) and of ANU-Net (Li et al., 2020)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from mmmetallo.models.baselines.pyramid_head import PyramidHead
from mmmetallo.models.seg.head import HYBRID_LOSS
from mmmetallo.models.seg.layers import BATCH_NORM, UpConv, double_conv, fit
from mmmetallo.registry import MODELS


class AttentionGate(nn.Module):
    """Additive attention: skip * sigmoid(psi(ReLU(W skip + W' guide)))."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project_skip = nn.Conv2d(channels, channels // 2, 1, bias=False)
        self.project_guide = nn.Conv2d(channels, channels // 2, 1)
        self.psi = nn.Conv2d(channels // 2, 1, 1)

    def forward(self, skip: Tensor, guide: Tensor) -> Tensor:
        joined = self.project_skip(skip) + self.project_guide(guide)
        return skip * self.psi(joined.relu_()).sigmoid()


class Node(nn.Module):
    """A double convolution of all earlier nodes of its row and the upsampled node below."""

    def __init__(self, channels: int, below_channels: int, skips: int, attention: bool) -> None:
        super().__init__()
        self.up = UpConv(below_channels, channels)
        self.gates = nn.ModuleList(AttentionGate(channels) for _ in range(skips) if attention)
        self.convs = double_conv((skips + 1) * channels, channels, BATCH_NORM)

    def forward(self, skips: Sequence[Tensor], below: Tensor) -> Tensor:
        decoded = fit(self.up(below), skips[0])
        if self.gates:
            skips = [gate(skip, decoded) for gate, skip in zip(self.gates, skips, strict=True)]
        return self.convs(torch.cat([*skips, decoded], dim=1))


@MODELS.register_module()
class NestedUNetHead(PyramidHead):
    """UNet++'s decoder; `attention=True` gates every skip, which makes it ANU-Net's.

    Each node of the finest row classifies. The loss is the mean of their losses (deep
    supervision), and the prediction the mean of their logits.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int] = (32, 64, 128, 256, 512),
        attention: bool = False,
        loss_decode: dict | list[dict] = HYBRID_LOSS,
        **kwargs: Any,
    ) -> None:
        super().__init__(in_channels, in_channels[0], loss_decode=loss_decode, **kwargs)
        self.columns = nn.ModuleList(
            nn.ModuleList(
                Node(width, below, column, attention)
                for width, below in pairwise(in_channels[: len(in_channels) - column + 1])
            )
            for column in range(1, len(in_channels))
        )
        self.shallow_classifiers = nn.ModuleList(
            nn.Conv2d(self.channels, self.out_channels, 1) for _ in self.columns[1:]
        )

    def logits_by_column(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        rows = [[features] for features in self._transform_inputs(inputs)]
        for column in self.columns:
            # From the top down, so that the row below still ends in the previous column.
            for node, (row, below) in zip(column.children(), pairwise(rows), strict=False):
                row.append(node(row, below[-1]))
        classifiers = [*self.shallow_classifiers, self.conv_seg]
        return [classify(node) for classify, node in zip(classifiers, rows[0][1:], strict=True)]

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return torch.stack(self.logits_by_column(inputs)).mean(dim=0)

    def loss(self, inputs: Sequence[Tensor], samples: list, train_cfg: Any) -> dict[str, Tensor]:
        losses = [self.loss_by_feat(logits, samples) for logits in self.logits_by_column(inputs)]
        return {name: torch.stack([each[name] for each in losses]).mean() for name in losses[0]}
