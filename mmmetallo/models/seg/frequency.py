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
        if not (self.training and features.is_cpu):
            return super().forward(features)
        # The CPU has no fast gradient for a dilated depthwise kernel. Seen with three pixels to a
        # cell and three rows side by side, kept apart by zeros, the map needs no dilation.
        images, channels, height, width = features.shape
        right, bottom = 3 + -width % 3, -height % 3
        padded = F.pad(features.permute(0, 2, 3, 1), (0, 0, 0, right, 0, bottom))
        cells = padded.reshape(images, -1, width + right, 3 * channels).permute(0, 3, 1, 2)
        weight, bias = self.weight.repeat(3, 1, 1, 1), self.get_parameter("bias").repeat(3)
        filtered = F.conv2d(cells, weight, bias, padding=1, groups=3 * channels)
        pixels = filtered.permute(0, 2, 3, 1).reshape(padded.shape)
        return F.pad(pixels, (0, 0, 0, -right, 0, -bottom)).permute(0, 3, 1, 2)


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
