"""MAUNet's decoder."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.structures import SegDataSample
from mmseg.utils import SampleList
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.models.progress import training_progress
from mmmetallo.models.seg.alignment import aligned
from mmmetallo.models.seg.attention import DualPathAttention
from mmmetallo.models.seg.layers import BATCH_NORM, UpConv, double, double_conv, fit
from mmmetallo.registry import MODELS

HYBRID_LOSS = {"type": "mmmetallo.HybridLoss"}
ALIGN_FROM = 0.2  # of the schedule; earlier predictions are too vague to judge by


class DecoderStage(nn.Module):
    def __init__(
        self,
        *,
        coarse_channels: int,
        skip_channels: int,
        channels: int,
        attention: bool,
        dropout: float,
        norm_cfg: dict | None,
    ) -> None:
        super().__init__()
        self.up = UpConv(coarse_channels, channels)
        self.attention = DualPathAttention(skip_channels, channels) if attention else None
        self.convs = double_conv(skip_channels + channels, channels, norm_cfg, dropout)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        decoded = fit(self.up(coarse), skip)
        if self.attention is None:
            return self.convs(torch.cat([skip, decoded], dim=1))
        return self.convs(self.attention(skip, decoded))


@MODELS.register_module()
class MAUNetHead(BaseDecodeHead):
    """A U-Net decoder with dual-path attention, on any backbone.

    Args:
        in_channels: Channels of the backbone's maps, finest first.
        channels: Width of the finest stage, which doubles with each coarser one.
            By default each stage is as wide as its skip.
        in_index: Which of the backbone's maps these are; by default the first ones.
        upscale: The stride of the finest map. Each of its cells predicts so many pixels along
            each side, which costs far less than decoding at full resolution. Not in the paper.
        attention: False gives a plain U-Net decoder.
        refine: Classify the coarsest map too, and let each stage add a correction. Not in the
            paper; the deep features then count from the first step, which short runs need.
        align_labels: In training, move each crop's labels by up to a pixel to where they fit
            best. Not in the paper.
        dropout: The rate after each double convolution.
    """

    def __init__(
        self,
        *,
        num_classes: int,
        in_channels: Sequence[int] = (32, 64, 128, 256, 512),
        channels: int | None = None,
        in_index: Sequence[int] | None = None,
        upscale: int = 1,
        attention: bool = True,
        refine: bool = False,
        align_labels: bool = False,
        dropout: float = 0.0,
        dropout_ratio: float = 0.0,
        threshold: float = 0.5,
        norm_cfg: dict | None = BATCH_NORM,
        loss_decode: dict | list[dict] = HYBRID_LOSS,
        **kwargs: Any,
    ) -> None:
        skips = list(in_channels[:-1])
        widths = [channels * 2**level for level in range(len(skips))] if channels else skips
        coarser = [*widths[1:], in_channels[-1]]
        super().__init__(
            list(in_channels),
            widths[0],
            num_classes=num_classes,
            out_channels=kwargs.pop("out_channels", num_classes),
            in_index=list(in_index or range(len(in_channels))),
            input_transform="multiple_select",
            dropout_ratio=dropout_ratio,
            threshold=threshold,
            norm_cfg=norm_cfg,
            loss_decode=loss_decode,
            **kwargs,
        )
        self.upscale, self.align_labels = upscale, align_labels
        if upscale > 1:
            self.conv_seg = nn.Conv2d(widths[0], self.out_channels * upscale**2, 1)
        self.stages = nn.ModuleList(
            DecoderStage(
                coarse_channels=coarse,
                skip_channels=skip,
                channels=width,
                attention=attention,
                dropout=dropout,
                norm_cfg=norm_cfg,
            )
            for skip, width, coarse in zip(skips, widths, coarser, strict=True)
        )
        self.coarse_classifiers = nn.ModuleList(
            nn.Conv2d(width, self.conv_seg.out_channels, 1) for width in coarser if refine
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        *skips, decoded = self._transform_inputs(inputs)
        logits: Tensor | float = 0
        for level in reversed(range(len(self.stages))):
            if self.coarse_classifiers:
                logits = double(logits + self.coarse_classifiers[level](decoded), skips[level])
            decoded = self.stages[level](decoded, skips[level])
        cells = logits + self.cls_seg(decoded)
        return F.pixel_shuffle(cells, self.upscale) if self.upscale > 1 else cells

    def predict_by_feat(self, seg_logits: Tensor, batch_img_metas: list[dict]) -> Tensor:
        """The last cells reach beyond an image of an odd size. Resizing would shift all others."""
        meta = batch_img_metas[0]
        is_window = isinstance(meta["img_shape"], torch.Size)  # mmseg's rule
        size = meta["img_shape"] if is_window else meta.get("pad_shape", meta["img_shape"])
        spare = (own - wanted for own, wanted in zip(seg_logits.shape[2:], size, strict=False))
        if self.upscale > 1 and all(0 <= each < self.upscale for each in spare):
            return seg_logits[..., : size[0], : size[1]]
        return super().predict_by_feat(seg_logits, batch_img_metas)

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: SampleList) -> dict:
        if self.align_labels and training_progress() > ALIGN_FROM:
            labels = self._stack_batch_gt(batch_data_samples)
            if seg_logits.shape[2:] != labels.shape[2:]:
                seg_logits = F.interpolate(
                    seg_logits, labels.shape[2:], mode="bilinear", align_corners=self.align_corners
                )
            batch_data_samples = [
                SegDataSample(gt_sem_seg=PixelData(data=each))
                for each in aligned(labels, seg_logits, self.ignore_index)
            ]
        return super().loss_by_feat(seg_logits, batch_data_samples)
