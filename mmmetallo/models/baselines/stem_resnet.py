"""A ResNet for decoders that must outline objects a few pixels wide."""

from mmseg.models import ResNet
from torch import Tensor

from mmmetallo.registry import MODELS


@MODELS.register_module()
class ResNetWithStem(ResNet):
    """mmseg's ResNet, which returns its stem's map (stride 2) and then its last stage's."""

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        stem = self.relu(self.norm1(self.conv1(image)))
        features = self.maxpool(stem)
        for name in self.res_layers:
            features = getattr(self, name)(features)
        return stem, features
