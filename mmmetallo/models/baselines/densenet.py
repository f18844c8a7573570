"""SAUNet's encoder."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.registry import MODELS


@MODELS.register_module()
class DenseNet(BaseModule):
    """torchvision's DenseNet, by default DenseNet-121, without the stem's pooling.

    Returns the image, for SAUNet's Canny edges, then each block's map just before it is pooled:
    128, 256, 512 and 1024 channels at strides 2 to 16 in DenseNet-121.
    """

    def __init__(
        self,
        *,
        growth_rate: int = 32,
        blocks: Sequence[int] = (6, 12, 24, 16),
        stem_channels: int = 64,
        init_cfg: dict | None = None,
    ) -> None:
        import torchvision

        super().__init__(init_cfg)
        self.features = torchvision.models.DenseNet(growth_rate, blocks, stem_channels).features
        del self.features.pool0
        self.features.add_module("relu5", nn.ReLU(inplace=True))

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        outputs, features = [image], image
        for name, layer in self.features.named_children():
            if name.startswith("transition"):
                outputs.append(layer.conv(layer.relu(layer.norm(features))))
                features = F.avg_pool2d(outputs[-1], 2, ceil_mode=True)  # loses no odd row
            else:
                features = layer(features)
        return (*outputs, features)
