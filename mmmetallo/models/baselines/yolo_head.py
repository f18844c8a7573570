"""YOLOv4's head. Shapes: B images, N priors, C classes."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models import YOLOV3Head
from mmdet.models.losses.iou_loss import ciou_loss
from mmdet.structures.bbox import bbox_overlaps
from mmdet.utils import reduce_mean
from mmengine.config import ConfigDict
from mmengine.dist import all_gather_object
from mmengine.structures import InstanceData
from torch import Tensor
from torch.nn import functional as F

from mmmetallo.models.baselines.yolo_anchors import fit_anchors, match_anchors
from mmmetallo.registry import MODELS

ANCHORS_PER_CELL = 3
REFIT_STEPS = (1, 2, 4, 8, 16, 32, 64)  # among the training steps that have boxes
IGNORE_IOU = 0.7  # a predicted box this close to a true one is not called background
BOX_WEIGHT = 5.0


@MODELS.register_module()
class YOLOV4Head(YOLOV3Head):
    """mmdet's YOLO head with YOLOv4's matching and CIoU loss, and anchors that fit themselves.

    The anchors follow the boxes of the first 64 training steps, then stay. Checkpoints keep them.
    Maps come finest first.
    """

    anchors: Tensor
    fitted_steps: Tensor

    def __init__(
        self,
        *,
        in_channels: Sequence[int] = (128, 256, 512),
        strides: Sequence[int] = (8, 16, 32),
        **kwargs: Any,
    ) -> None:
        squares = [[(4.0 * stride, 4.0 * stride)] * ANCHORS_PER_CELL for stride in strides]
        super().__init__(
            in_channels=in_channels,
            out_channels=[2 * width for width in in_channels],
            featmap_strides=strides,
            anchor_generator={
                "type": "mmdet.YOLOAnchorGenerator",
                "strides": strides,
                "base_sizes": squares,
            },
            **kwargs,
        )
        self.register_buffer("anchors", torch.tensor(squares))
        self.register_buffer("fitted_steps", torch.tensor(0))
        self._seen_sizes: list[Tensor] = []

    def predict_by_feat(
        self,
        pred_maps: Sequence[Tensor],
        batch_img_metas: list[dict],
        cfg: dict | None = None,
        **kwargs: Any,
    ) -> list[InstanceData]:
        self._update_priors()
        cfg = cfg or self.test_cfg
        # mmdet thresholds the class score alone, which is high on the background too.
        cfg = ConfigDict({"conf_thr": cfg.get("score_thr", 0), **cfg})
        maps = [each.float() for each in pred_maps]
        return super().predict_by_feat(maps, batch_img_metas, cfg, **kwargs)

    def loss_by_feat(
        self, pred_maps: Sequence[Tensor], batch_gt_instances: list[InstanceData], *_: Any
    ) -> dict[str, Tensor]:
        if self.training and self.fitted_steps < REFIT_STEPS[-1]:
            self._fit_anchors(torch.cat([truth.bboxes for truth in batch_gt_instances]))
        self._update_priors()
        grids = [each.shape[-2:] for each in pred_maps]
        images = zip(*self._boxes_and_logits(pred_maps), batch_gt_instances, strict=True)
        sums = torch.stack([self._summed_losses(*image, grids) for image in images]).sum(dim=0)
        box, objectness, classes = sums[:3] / reduce_mean(sums[3].detach()).clamp(min=1)
        return {"loss_bbox": BOX_WEIGHT * box, "loss_conf": objectness, "loss_cls": classes}

    def _boxes_and_logits(self, pred_maps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """(B, N, 4) boxes, and (B, N, 1 + C) logits of objectness and the classes."""
        grids = [each.shape[-2:] for each in pred_maps]
        priors = self.prior_generator.grid_priors(grids, device=pred_maps[0].device)
        boxes, logits = [], []
        for level, prior, stride in zip(pred_maps, priors, self.featmap_strides, strict=True):
            flat = level.float().permute(0, 2, 3, 1).reshape(len(level), -1, self.num_attrib)
            offsets = torch.cat([flat[..., :2].sigmoid(), flat[..., 2:4]], dim=2)
            boxes.append(self.bbox_coder.decode(prior, offsets, stride))
            logits.append(flat[..., 4:])
        return torch.cat(boxes, dim=1), torch.cat(logits, dim=1)

    def _summed_losses(
        self, boxes: Tensor, logits: Tensor, truth: InstanceData, grids: list[torch.Size]
    ) -> Tensor:
        """One image's box, objectness and class losses, and its number of positives."""
        priors, owners = match_anchors(truth.bboxes, self.anchors, self.featmap_strides, grids)
        is_object = torch.zeros_like(logits[:, 0]).index_fill(0, priors, 1)
        is_close = (bbox_overlaps(boxes.detach(), truth.bboxes) > IGNORE_IOU).any(dim=1)
        counts = is_object.maximum(1 - is_close.float())
        classes = F.one_hot(truth.labels[owners], self.num_classes).float()
        entropy = F.binary_cross_entropy_with_logits
        return torch.stack(
            [
                ciou_loss(boxes[priors], truth.bboxes[owners], reduction="sum"),
                entropy(logits[:, 0], is_object, counts, reduction="sum"),
                entropy(logits[priors, 1:], classes, reduction="sum"),
                is_object.sum(),
            ]
        )

    def _fit_anchors(self, boxes: Tensor) -> None:
        sizes = torch.cat(all_gather_object((boxes[:, 2:] - boxes[:, :2]).clamp(min=1).cpu()))
        if not len(sizes):
            return
        self._seen_sizes.append(sizes)
        self.fitted_steps += 1
        if self.fitted_steps.item() in REFIT_STEPS:
            fitted = fit_anchors(torch.cat(self._seen_sizes), self.num_levels * ANCHORS_PER_CELL)
            self.anchors.copy_(fitted.view_as(self.anchors))

    def _update_priors(self) -> None:
        """mmdet's generator is no module, so neither fitting nor loading reaches it."""
        self.prior_generator.base_sizes = self.anchors.tolist()
        self.prior_generator.base_anchors = self.prior_generator.gen_base_anchors()
