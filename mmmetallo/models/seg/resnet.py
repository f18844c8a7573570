"""MAUNet's encoder on a ResNet, for a pretrained start."""

from collections.abc import Sequence

from mmcv.cnn import ConvModule
from mmengine.model import BaseModule
from mmseg.models import ResNet
from torch import Tensor, nn

from mmmetallo.models.seg.frequency import FrequencyAwareSkip
from mmmetallo.models.seg.layers import BATCH_NORM, halve
from mmmetallo.registry import MODELS

# Channels of the image, the stem and the stages, each with the kernel size that narrows it.
SOURCES = ((3, 3), (64, 1), (64, 1), (128, 1), (256, 1))


@MODELS.register_module()
class MAUNetResNet(BaseModule):
    """Frequency-aware skips on ResNet-18, narrowed to `skip_channels` to spare the CPU.

    Returns the skips, finest first, then the last stage: 256 channels at stride 16 for
    `num_stages=3`, 512 at stride 32 for 4. The skips count back from there, so `num_stages`
    of them end at the stem (stride 2), and one more adds the image itself.
    `last_stage_blocks=1` drops a third of the weights, and `frequency_aware=False` gives plain
    skips. `init_cfg` applies to the ResNet alone.
    """

    def __init__(
        self,
        *,
        skip_channels: Sequence[int] = (16, 32, 64, 128),
        num_stages: int = 4,
        last_stage_blocks: int = 2,
        frequency_aware: bool = True,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__()
        self.resnet = ResNet(
            depth=18,
            num_stages=num_stages,
            strides=(1, 2, 2, 2)[:num_stages],
            dilations=(1,) * num_stages,
            out_indices=(num_stages - 1,),
            init_cfg=init_cfg,
        )
        del getattr(self.resnet, self.resnet.res_layers[-1])[last_stage_blocks:]
        sources = SOURCES[: num_stages + 1][-len(skip_channels) :]
        self.narrow = nn.ModuleList(
            ConvModule(width, narrow, kernel, padding=kernel // 2, norm_cfg=BATCH_NORM)
            for (width, kernel), narrow in zip(sources, skip_channels, strict=True)
        )
        self.skips = nn.ModuleList(
            FrequencyAwareSkip(width, BATCH_NORM) for width in skip_channels if frequency_aware
        )

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        resnet = self.resnet
        levels = [image, resnet.relu(resnet.norm1(resnet.conv1(image)))]
        features = resnet.maxpool(levels[-1])
        for name in resnet.res_layers:
            features = getattr(resnet, name)(features)
            levels.append(features)
        finer = levels[-len(self.narrow) - 1 : -1]
        skips = [narrow(level) for narrow, level in zip(self.narrow, finer, strict=True)]
        for index, skip in enumerate(self.skips):
            skips[index] = skip(skips[index], halve(skips[index]))
        return (*skips, features)
