"""The decoder of the Shape Attentive U-Net (Sun et al., 2020)."""

from collections.abc import Sequence
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmseg.models.backbones.unet import DeconvModule
from mmseg.models.utils import SELayer
from torch import Tensor, nn

from mmmetallo.models.baselines.pyramid_head import PyramidHead
from mmmetallo.models.baselines.shape_stream import ShapeStream, edge_loss
from mmmetallo.models.seg.layers import BATCH_NORM, fit, halve
from mmmetallo.registry import MODELS

CROSS_ENTROPY_AND_DICE: list[dict] = [
    {"type": "mmmetallo.WeightedCrossEntropyLoss", "alpha": 0.5, "loss_weight": 2.0},
    {"type": "mmmetallo.DiceLoss"},
]


class Join(nn.Module):
    """Deconvolves a coarse map, and convolves it together with a finer one."""

    def __init__(self, coarse_channels: int, skip_channels: int, channels: int) -> None:
        super().__init__()
        self.up = DeconvModule(coarse_channels, coarse_channels)
        self.conv = ConvModule(
            coarse_channels + skip_channels, channels, 3, padding=1, norm_cfg=BATCH_NORM
        )

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.conv(torch.cat([skip, fit(self.up(coarse), skip)], dim=1))


class DualAttentionBlock(Join):
    """Gives SE(x) (1 + spatial gate) of the joined map x."""

    def __init__(self, coarse_channels: int, skip_channels: int, channels: int) -> None:
        super().__init__(coarse_channels, skip_channels, channels)
        self.excite = SELayer(channels, act_cfg=({"type": "ReLU"}, {"type": "Sigmoid"}))
        self.spatial_gate = nn.Sequential(
            ConvModule(channels, channels // 4, 1, norm_cfg=BATCH_NORM),
            nn.Conv2d(channels // 4, 1, 1),
            nn.Sigmoid(),
        )

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        joined = super().forward(coarse, skip)
        return self.excite(joined) * (1 + self.spatial_gate(joined))


@MODELS.register_module()
class SAUNetHead(PyramidHead):
    """Dual-attention decoder blocks beside a shape stream, which adds `loss_edge`.

    Args:
        in_channels: Channels of the image and of the maps at strides 2, 4, ..., as
            `mmmetallo.DenseNet` returns them.
        channels: Width of the decoder at each of those resolutions.
        shape_channels: Width of each stage of the shape stream.
    """

    def __init__(
        self,
        *,
        in_channels: Sequence[int] = (3, 128, 256, 512, 1024),
        channels: Sequence[int] = (32, 64, 128, 256, 512),
        shape_channels: Sequence[int] = (32, 16, 8),
        loss_decode: dict | list[dict] = CROSS_ENTROPY_AND_DICE,
        **kwargs: Any,
    ) -> None:
        super().__init__(in_channels, channels[0], loss_decode=loss_decode, **kwargs)
        self.centre = ConvModule(in_channels[-1], channels[-1], 3, padding=1, norm_cfg=BATCH_NORM)
        widths = zip([*channels[2:], channels[-1]], in_channels[1:], channels[1:], strict=True)
        self.blocks = nn.ModuleList(DualAttentionBlock(*width) for width in widths)
        self.narrow = ConvModule(channels[1], channels[0], 1, norm_cfg=BATCH_NORM)
        self.shape_stream = ShapeStream(in_channels[1:], shape_channels, channels[0])
        self.join_shape = Join(channels[0], channels[0], channels[0])

    def classes_and_edges(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        image, *maps = self._transform_inputs(inputs)
        decoded = self.centre(halve(maps[-1]))
        for level in reversed(range(len(maps))):
            decoded = self.blocks[level](decoded, maps[level])
        edges, shape = self.shape_stream(image, maps)
        return self.cls_seg(self.join_shape(self.narrow(decoded), shape)), edges

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.classes_and_edges(inputs)[0]

    def loss(self, inputs: Sequence[Tensor], samples: list, train_cfg: Any) -> dict[str, Tensor]:
        classes, edges = self.classes_and_edges(inputs)
        on_edges = edge_loss(edges, self._stack_batch_gt(samples), self.ignore_index)
        return self.loss_by_feat(classes, samples) | {"loss_edge": on_edges}
