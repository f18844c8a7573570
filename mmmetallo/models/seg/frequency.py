"""The frequency-aware skip connection."""

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.models.seg.layers import double


class DilatedDepthwiseConv(nn.Conv2d):
    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels, 3, padding=3, dilation=3, groups=channels)

    def forward(self, features: Tensor) -> Tensor:
        if not (self.training and features.is_cpu and features.dtype == torch.bfloat16):
            return super().forward(features)
        # The CPU has no fast bfloat16 gradient for a dilated depthwise kernel. An undilated one
        # on each of the nine interleaved grids gives the same result.
        channels, height, width = features.shape[1:]
        padded = F.pad(features, (0, -width % 3, 0, -height % 3)).permute(0, 2, 3, 1)
        grids = padded.unflatten(2, (-1, 3)).unflatten(1, (-1, 3)).permute(0, 2, 4, 1, 3, 5)
        batch = grids.flatten(0, 2).permute(0, 3, 1, 2)
        filtered = F.conv2d(batch, self.weight, self.bias, padding=1, groups=channels)
        woven = filtered.permute(0, 2, 3, 1).reshape(grids.shape).permute(0, 3, 1, 4, 2, 5)
        return woven.reshape(padded.shape).permute(0, 3, 1, 2)[..., :height, :width]


class FrequencyAwareSkip(nn.Module):
    """Eq 1: pass on what pooling loses, H = O sigmoid(f_d1(O) - f_d2(UP(D))), through one conv.

    The paper dilates 1x1 kernels, which does nothing; f_d2 is a dilated depthwise 3x3 here.
    """

    def __init__(self, channels: int, norm_cfg: dict | None) -> None:
        super().__init__()
        self.sharp = nn.Conv2d(channels, channels, 1)
        self.smooth = DilatedDepthwiseConv(channels)
        self.conv = ConvModule(channels, channels, 3, padding=1, norm_cfg=norm_cfg)

    def high_frequencies(self, features: Tensor, pooled: Tensor) -> Tensor:
        restored = double(pooled, features)
        return features * torch.sigmoid(self.sharp(features) - self.smooth(restored))

    def forward(self, features: Tensor, pooled: Tensor) -> Tensor:
        return self.conv(self.high_frequencies(features, pooled))
