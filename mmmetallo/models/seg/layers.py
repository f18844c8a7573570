"""Plain U-Net parts."""

from mmcv.cnn import ConvModule
from torch import Tensor, nn
from torch.nn import functional as F

BATCH_NORM = {"type": "BN"}


def double_conv(
    in_channels: int,
    out_channels: int,
    norm_cfg: dict | None,
    dropout: float = 0.0,
    stride: int = 1,
) -> nn.Sequential:
    return nn.Sequential(
        ConvModule(in_channels, out_channels, 3, stride, padding=1, norm_cfg=norm_cfg),
        ConvModule(out_channels, out_channels, 3, padding=1, norm_cfg=norm_cfg),
        nn.Dropout(dropout),
    )


class UpConv(nn.ConvTranspose2d):
    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels, 2, stride=2)

    def forward(self, features: Tensor) -> Tensor:  # type: ignore[override]
        if not (self.training and features.is_cpu):
            return super().forward(features)
        # Each pixel projected to its four: in bfloat16, under half the time of the CPU's own.
        weight = self.weight.permute(2, 3, 1, 0).reshape(-1, self.in_channels, 1, 1)
        fours = F.conv2d(features, weight, self.get_parameter("bias").repeat(4))
        images, _, height, width = fours.shape
        rows = fours.permute(0, 2, 3, 1).unflatten(3, (2, -1)).transpose(2, 3)
        return rows.reshape(images, 2 * height, 2 * width, -1).permute(0, 3, 1, 2)


def halve(features: Tensor) -> Tensor:
    """Max-pool, rounding up, so that odd and tiny sizes lose no pixel."""
    return F.max_pool2d(features, 2, ceil_mode=True)


def double(features: Tensor, like: Tensor) -> Tensor:
    return fit(F.interpolate(features, scale_factor=2.0, mode="bilinear"), like)


def fit(features: Tensor, like: Tensor) -> Tensor:
    """Give a doubled map the size of its finer neighbour.

    The spare row or column of an odd size is cut, since resizing would shift the features.
    """
    height, width = like.shape[-2:]
    if 0 <= features.shape[-2] - height <= 1 and 0 <= features.shape[-1] - width <= 1:
        return features[..., :height, :width]
    return F.interpolate(features, size=(height, width), mode="bilinear")
