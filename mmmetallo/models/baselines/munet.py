"""mU-Net's encoder (Seo et al., 2020)."""

from collections.abc import Sequence
from typing import Any

from mmcv.cnn import ConvModule
from torch import Tensor, nn

from mmmetallo.models.seg.layers import BATCH_NORM, UpConv, fit
from mmmetallo.models.seg.maunet import MAUNet
from mmmetallo.registry import MODELS


class ResidualSkip(nn.Module):
    """Passes on a map less what a deconvolution restores of it after pooling."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.restore = UpConv(channels, channels)
        self.conv = ConvModule(channels, channels, 3, padding=1, norm_cfg=BATCH_NORM)

    def forward(self, features: Tensor, pooled: Tensor) -> Tensor:
        return self.conv(features - fit(self.restore(pooled).relu(), features))


@MODELS.register_module()
class MUNet(MAUNet):
    """A U-Net encoder with residual skips where MAUNet has frequency-aware ones."""

    def __init__(self, *, channels: Sequence[int] = (32, 64, 128, 256, 512), **kwargs: Any) -> None:
        super().__init__(channels=channels, frequency_aware=False, **kwargs)
        self.skips = nn.ModuleList(ResidualSkip(width) for width in channels[:-1])
