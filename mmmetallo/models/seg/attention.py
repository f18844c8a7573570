"""The decoder's dual-path attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class GlobalMaxPool(nn.Module):
    """A module of its own so that tiled inference can hold it fixed over an image."""

    def forward(self, features: Tensor) -> Tensor:
        if self.training and features.is_cpu:  # there, its gradient is many times faster
            return F.adaptive_max_pool2d(features, 1)
        return features.amax(dim=(2, 3), keepdim=True)


class DualPathAttention(nn.Module):
    """Eq 2: join a skip and an upsampled decoder map, gated by position and then by channel.

    Both keep all their channels (the paper's "1/C" is a misprint); the half-width projections
    feed only the spatial gate.
    """

    def __init__(self, skip_channels: int, decoder_channels: int, reduction: int = 16) -> None:
        super().__init__()
        channels = skip_channels + decoder_channels
        hidden = max(channels // reduction, 1)
        self.project_skip = nn.Conv2d(skip_channels, max(skip_channels // 2, 1), 1)
        self.project_decoder = nn.Conv2d(decoder_channels, max(decoder_channels // 2, 1), 1)
        self.spatial_gate = nn.Conv2d(2, 1, 1)
        self.pool = GlobalMaxPool()
        self.channel_gate = nn.Sequential(
            nn.Conv2d(channels, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, channels, 1)
        )

    def forward(self, skip: Tensor, decoded: Tensor) -> Tensor:
        joined = torch.cat([skip, decoded], dim=1) * self.where(skip, decoded)
        return joined * torch.sigmoid(self.channel_gate(self.pool(joined)))

    def where(self, skip: Tensor, decoded: Tensor) -> Tensor:
        """The spatial gate. All it does to the decoder's map is linear: one projection."""
        of_peak, of_mean = self.spatial_gate.weight.flatten().unbind()
        weight, bias = (
            of_mean * p.mean(0, keepdim=True) for p in self.project_decoder.parameters()
        )
        mean = F.conv2d(decoded, weight, bias + self.spatial_gate.get_parameter("bias"))
        peak = self.project_skip(skip).permute(0, 2, 3, 1).max(dim=3).values[:, None]
        return torch.sigmoid(mean + of_peak * peak)
