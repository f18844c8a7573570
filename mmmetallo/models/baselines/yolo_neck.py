"""YOLOv4's neck (Bochkovskiy et al., 2020): spatial pyramid pooling and path aggregation."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from mmcv.cnn import ConvModule
from mmengine.model import BaseModule
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.registry import MODELS


def conv(in_channels: int, out_channels: int, kernel: int, stride: int = 1) -> ConvModule:
    return ConvModule(
        in_channels,
        out_channels,
        kernel,
        stride,
        padding=kernel // 2,
        norm_cfg={"type": "BN"},
        act_cfg={"type": "LeakyReLU", "negative_slope": 0.1},
    )


def bottlenecks(in_channels: int, channels: int, count: int) -> nn.Sequential:
    """A 1x1 convolution, then `count` pairs of a 3x3 to twice the width and a 1x1 back."""
    layers = [conv(in_channels, channels, 1)]
    for _ in range(count):
        layers += [conv(channels, 2 * channels, 3), conv(2 * channels, channels, 1)]
    return nn.Sequential(*layers)


class SpatialPyramidPooling(nn.Module):
    """A map beside its maxima over 5, 9 and 13 cells, each the 5x5 maximum of the one before."""

    def forward(self, features: Tensor) -> Tensor:
        pooled = [features]
        for _ in range(3):
            pooled.append(F.max_pool2d(pooled[-1], 5, stride=1, padding=2))
        return torch.cat(pooled, dim=1)


@MODELS.register_module()
class YOLOV4Neck(BaseModule):
    """Pools the coarsest map, then joins the maps downwards and upwards. All are finest first."""

    def __init__(
        self, *, in_channels: Sequence[int], out_channels: Sequence[int] = (128, 256, 512)
    ) -> None:
        super().__init__()
        top, pairs = out_channels[-1], list(pairwise(out_channels))
        self.top = nn.Sequential(
            bottlenecks(in_channels[-1], top, 1),
            SpatialPyramidPooling(),
            bottlenecks(4 * top, top, 1),
        )
        self.laterals = nn.ModuleList(
            conv(before, after, 1)
            for before, after in zip(in_channels[:-1], out_channels[:-1], strict=True)
        )
        self.to_finer = nn.ModuleList(conv(coarse, fine, 1) for fine, coarse in pairs)
        self.join_finer = nn.ModuleList(bottlenecks(2 * fine, fine, 2) for fine, _ in pairs)
        self.to_coarser = nn.ModuleList(conv(fine, coarse, 3, stride=2) for fine, coarse in pairs)
        self.join_coarser = nn.ModuleList(bottlenecks(2 * coarse, coarse, 2) for _, coarse in pairs)

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        maps = [*inputs[:-1], self.top(inputs[-1])]
        for level in reversed(range(len(maps) - 1)):
            lateral = self.laterals[level](maps[level])
            above = F.interpolate(self.to_finer[level](maps[level + 1]), size=lateral.shape[-2:])
            maps[level] = self.join_finer[level](torch.cat([lateral, above], dim=1))
        for level in range(len(maps) - 1):
            below = self.to_coarser[level](maps[level])
            maps[level + 1] = self.join_coarser[level](torch.cat([below, maps[level + 1]], dim=1))
        return tuple(maps)
