"""SAUNet's stream of edges at full resolution."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from mmcv.cnn import ConvModule
from mmseg.models.backbones.resnet import BasicBlock
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.models.seg.layers import BATCH_NORM

CANNY_THRESHOLDS = (10, 100)  # in grey levels of 8 bits
GREY_MEAN, GREY_STD = 114.5, 57.6  # ImageNet's, by which the configs normalise


def canny_edges(images: Tensor) -> Tensor:
    """(B, 3, H, W) normalised images to (B, 1, H, W), 1 on an edge and 0 elsewhere."""
    if torch.onnx.is_in_onnx_export():  # a trace would keep one image's edges for all images
        raise RuntimeError("SAUNet's Canny edges come from OpenCV")
    grey = (images.float().mean(dim=1) * GREY_STD + GREY_MEAN).round().clamp(0, 255).byte()
    edges = np.stack([cv2.Canny(each, *CANNY_THRESHOLDS) for each in grey.cpu().numpy()])
    return torch.from_numpy(edges > 0)[:, None].to(images)


def edge_loss(logits: Tensor, label: Tensor, ignore_index: int) -> Tensor:
    """Binary cross-entropy against the pixels that touch another class; all are (B, 1, H, W).

    Beside an ignored pixel it is unknown whether there is an edge, so those do not count.
    """
    planes = torch.cat([label, -label, label == ignore_index], dim=1).float()
    nearby = F.max_pool2d(planes.contiguous(memory_format=torch.channels_last), 3, 1, 1)
    highest, minus_lowest, unknown = nearby.split(1, dim=1)
    edges, known = (highest + minus_lowest > 0).float(), 1 - unknown
    total = F.binary_cross_entropy_with_logits(logits.float(), edges, known, reduction="sum")
    return total / known.sum().clamp(min=1)


def enlarge(features: Tensor, like: Tensor, stride: int) -> Tensor:
    """Cuts what an odd size has to spare, since resizing to fit would shift the features."""
    height, width = like.shape[-2:]
    return F.interpolate(features, scale_factor=stride, mode="bilinear")[..., :height, :width]


class GatedStage(nn.Module):
    """A residual block whose output a deeper map of the encoder gates."""

    def __init__(self, channels: int, out_channels: int, guide_channels: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.block = BasicBlock(channels, channels)
        self.project_guide = nn.Conv2d(guide_channels, 1, 1)
        self.project_shape = nn.Conv2d(channels, 1, 1, bias=False)
        self.conv = nn.Conv2d(channels, out_channels, 1)

    def forward(self, shape: Tensor, guide: Tensor) -> Tensor:
        shape = self.block(shape)
        # One 1x1 convolution of both, but the guide's part of it is taken before enlarging.
        gate = self.project_shape(shape) + enlarge(self.project_guide(guide), shape, self.stride)
        return self.conv(shape * (1 + gate.sigmoid()))


class ShapeStream(nn.Module):
    """From the image and maps at strides 2, 4, ... to edge logits and features for the decoder."""

    def __init__(
        self, in_channels: Sequence[int], channels: Sequence[int], out_channels: int
    ) -> None:
        super().__init__()
        self.entry = nn.Conv2d(in_channels[0], channels[0], 1)
        widths = zip(channels, [*channels[1:], 1], in_channels[1:], strict=True)
        self.stages = nn.ModuleList(
            GatedStage(*width, stride=4 * 2**index) for index, width in enumerate(widths)
        )
        self.fuse = nn.Conv2d(2, 1, 1)
        self.expand = ConvModule(1, out_channels, 1, norm_cfg=BATCH_NORM)

    def forward(self, image: Tensor, maps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        shape = enlarge(self.entry(maps[0]), image, 2)
        for stage, guide in zip(self.stages, maps[1:], strict=True):
            shape = stage(shape, guide)
        edges = torch.cat([shape.sigmoid(), canny_edges(image).to(shape)], dim=1)
        fused = self.fuse(edges.contiguous(memory_format=torch.channels_last)).sigmoid()
        return shape, self.expand(fused)
