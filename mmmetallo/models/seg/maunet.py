"""MAUNet's encoder."""

from collections.abc import Sequence
from itertools import pairwise

from mmengine.model import BaseModule
from torch import Tensor, nn

from mmmetallo.models.seg.frequency import FrequencyAwareSkip
from mmmetallo.models.seg.layers import BATCH_NORM, double_conv, halve
from mmmetallo.registry import MODELS


@MODELS.register_module()
class MAUNet(BaseModule):
    """A U-Net encoder with frequency-aware skips, for images of any size.

    Returns a map a stage, finest first: `channels[i]` channels at stride `first_stride` * 2^i.
    `frequency_aware=False` gives plain skips; `dropout` follows each double convolution.
    """

    def __init__(
        self,
        *,
        in_channels: int = 3,
        channels: Sequence[int] = (32, 64, 128, 256, 512),
        first_stride: int = 1,
        frequency_aware: bool = True,
        dropout: float = 0.0,
        norm_cfg: dict | None = BATCH_NORM,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.stages = nn.ModuleList(
            double_conv(before, after, norm_cfg, dropout, stride=1 if level else first_stride)
            for level, (before, after) in enumerate(pairwise([in_channels, *channels]))
        )
        self.skips = nn.ModuleList(
            FrequencyAwareSkip(width, norm_cfg) for width in channels[:-1] if frequency_aware
        )

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        outputs = []
        for level in range(len(self.stages) - 1):
            sharp = self.stages[level](features)
            features = halve(sharp)
            outputs.append(self.skips[level](sharp, features) if self.skips else sharp)
        return (*outputs, self.stages[-1](features))
