"""The deformable convolution layer."""

from mmcv.ops import DeformConv2dPack
from torch import Tensor

from mmmetallo.ops.deform_conv import deform_conv2d
from mmmetallo.registry import MODELS


@MODELS.register_module()
class DCN(DeformConv2dPack):
    """mmcv's `DCN` layer, with the same arguments and weights, on our `deform_conv2d`.

    In a ResNet or ResNeXt: `dcn=dict(type="mmmetallo.DCN", deform_groups=1)`.
    """

    def init_weights(self) -> None:
        """Start as a plain convolution. A backbone's `init_cfg` has just randomised the offsets."""
        self.init_offset()

    def forward(self, x: Tensor) -> Tensor:  # type: ignore[override]
        offset = self.conv_offset(x)
        return deform_conv2d(x, offset, self.weight, None, self.stride, self.padding, self.dilation)
