"""SASAPD's dense head. Shapes as in `candidates`; C classes."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models import AnchorFreeHead, QualityFocalLoss
from mmdet.models.utils import unpack_gt_instances
from mmdet.structures import SampleList
from mmdet.structures.bbox import get_box_tensor
from mmdet.utils import reduce_mean
from mmengine.structures import InstanceData
from torch import Tensor
from torch.nn import functional as F

from mmmetallo.errors import InputError
from mmmetallo.models.det.assigner import Assignment, SASAPDAssigner
from mmmetallo.models.det.candidates import Boxes, Pyramid
from mmmetallo.models.progress import training_progress
from mmmetallo.registry import MODELS, TASK_UTILS

DISTANCE_UNIT = 4  # strides a predicted distance of 1 stands for
PAPER_INIT = {
    "type": "Normal",
    "layer": "Conv2d",
    "std": 0.01,
    "override": [
        {"type": "Normal", "name": "conv_cls", "std": 0.01, "bias_prob": 0.01},
        {"type": "Normal", "name": "conv_reg", "std": 0.01, "bias": 0.1},
    ],
}


@MODELS.register_module()
class SASAPDHead(AnchorFreeHead):
    """Sigmoid class scores and four distances a point, trained by Eq 10.

    Takes `AnchorFreeHead`'s arguments; `train_cfg.assigner` may set up the `SASAPDAssigner`.
    With `QualityFocalLoss` as `loss_cls`, a point's score learns the IoU of its box.
    With a `SAPDSelector` as `level_selector`, that weighs the levels in place of 3S.
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int,
        *,
        strides: Sequence[int] = (8, 16, 32, 64, 128),
        level_selector: dict | None = None,
        init_cfg: dict | list[dict] = PAPER_INIT,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("loss_cls", {"type": "mmdet.FocalLoss", "use_sigmoid": True})
        kwargs.setdefault("loss_bbox", {"type": "mmdet.IoULoss"})
        kwargs.setdefault("bbox_coder", {"type": "mmdet.DistancePointBBoxCoder"})
        super().__init__(num_classes, in_channels, strides=strides, init_cfg=init_cfg, **kwargs)
        self.assigner = _build_assigner((self.train_cfg or {}).get("assigner"))
        sizes = {"in_channels": in_channels, "strides": strides}
        self.level_selector = level_selector and MODELS.build({**sizes, **level_selector})

    def forward(self, levels: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """Class logits and, here, distances in pixels to the left, top, right and bottom."""
        if len(levels) != len(self.strides):
            raise ValueError(
                f"the neck gives {len(levels)} levels but the head has strides {self.strides}"
            )
        logits, raw = super().forward(levels)
        return logits, [
            self._regression(level.float(), stride)
            for level, stride in zip(raw, self.strides, strict=True)
        ]

    def decode(self, logits: list[Tensor], regressions: list[Tensor]) -> tuple[Tensor, Tensor]:
        """(B, P, C) scores and (B, P, 4) boxes, before any threshold or suppression."""
        return flatten_levels(logits).sigmoid(), self._boxes(self._points(logits), regressions)

    def loss(self, x: Sequence[Tensor], batch_data_samples: SampleList) -> dict[str, Tensor]:
        instances, ignored, metas = unpack_gt_instances(batch_data_samples)
        level_logits = self.level_selector(x, _gather(instances)) if self.level_selector else None
        logits, regressions = self(x)
        return self.loss_by_feat(logits, regressions, instances, metas, ignored, level_logits)

    def loss_by_feat(
        self,
        cls_scores: list[Tensor],
        bbox_preds: list[Tensor],
        batch_gt_instances: list[InstanceData],
        batch_img_metas: list[dict],
        batch_gt_instances_ignore: list[InstanceData | None] | None = None,
        level_logits: Tensor | None = None,
    ) -> dict[str, Tensor]:
        self._check_strides(cls_scores, batch_img_metas)
        points = self._points(cls_scores)
        logits = flatten_levels(cls_scores).flatten(0, 1)
        predicted = self._boxes(points, bbox_preds).flatten(0, 1)
        boxes = _gather(batch_gt_instances)
        pyramid = Pyramid(
            strides=_sent(self.strides, like=points),
            sizes=_sent([level.shape[:1:-1] for level in cls_scores], like=boxes.images),
            image_sizes=_sent([meta["img_shape"][1::-1] for meta in batch_img_metas], like=points),
        )
        positives = self.assigner.assign(
            logits, predicted, boxes, pyramid, training_progress(), level_logits
        )
        counted = _counted_points(points, pyramid, batch_gt_instances_ignore or [])
        targets, weights = self.get_targets(positives, boxes, counted.flatten())
        total = reduce_mean(positives.weight.sum()).clamp(min=1)
        own_boxes = predicted[positives.point], boxes.corners[positives.box]
        # Given weights, mmdet's box losses would wait for the GPU to say whether any is above 0.
        by_positive = self.loss_bbox(*own_boxes, reduction_override="none")
        by_positive = by_positive + 0 * own_boxes[0][:, 0]  # in the graph even if there is none
        more = self._more_losses(bbox_preds, positives)
        losses = {
            "loss_cls": self.loss_cls(logits, targets, weights, avg_factor=total),
            "loss_bbox": (by_positive * positives.weight).sum() / total,
            **{name: loss / total for name, loss in more.items()},
        }
        if self.level_selector and level_logits is not None:
            losses["loss_select"] = self.level_selector.loss(level_logits, positives.best_levels)
        return losses

    def predict_by_feat(
        self, cls_scores: list[Tensor], bbox_preds: list[Tensor], *args: Any, **kwargs: Any
    ) -> list[InstanceData]:
        self._check_strides(cls_scores, kwargs.get("batch_img_metas") or [{}])
        return super().predict_by_feat(cls_scores, self._distances(bbox_preds), *args, **kwargs)

    def get_targets(
        self, positives: Assignment, boxes: Boxes, counted: Tensor
    ) -> tuple[Tensor | tuple[Tensor, Tensor], Tensor]:
        """Every point's class target and its weight (Eq 9)."""
        weights = counted.float().index_fill_(0, positives.spared, 0)
        weights[positives.point] = positives.weight
        classes = boxes.classes.new_full(counted.shape, self.num_classes)
        classes[positives.point] = boxes.classes[positives.box]
        if isinstance(self.loss_cls, QualityFocalLoss):
            quality = torch.zeros_like(weights).index_copy_(0, positives.point, positives.iou)
            return (classes, quality), weights
        return classes, weights

    def _check_strides(self, levels: list[Tensor], metas: list[dict]) -> None:
        """With wrong ones, the head would learn and draw its boxes in the wrong places."""
        if not (size := metas[0].get("batch_input_shape")):
            return
        rows = [level.shape[2] for level in levels]
        if any(abs(n - size[0] / stride) > 1 for n, stride in zip(rows, self.strides, strict=True)):
            raise InputError(
                f"The head has strides {tuple(self.strides)}, but the neck's finest level has "
                f"stride {round(size[0] / rows[0])}, and its levels have {rows} rows for an image "
                f"of {size[0]}. Set the head's `strides` to those of the neck."
            )

    def _regression(self, raw: Tensor, stride: int) -> Tensor:
        return _relu_that_recovers(raw) * (DISTANCE_UNIT * stride)

    def _distances(self, regressions: list[Tensor]) -> list[Tensor]:
        return regressions

    def _more_losses(self, regressions: list[Tensor], positives: Assignment) -> dict[str, Tensor]:
        """Sums over the positives, for a subclass."""
        return {}

    def _boxes(self, points: Tensor, regressions: list[Tensor]) -> Tensor:
        distances = flatten_levels(self._distances(regressions))
        return torch.cat([points - distances[..., :2], points + distances[..., 2:]], dim=-1)

    def _points(self, levels: list[Tensor]) -> Tensor:
        sizes = [level.shape[-2:] for level in levels]
        return torch.cat(self.prior_generator.grid_priors(sizes, device=levels[0].device))


def _build_assigner(cfg: dict | None) -> SASAPDAssigner:
    if cfg and "SASAPDAssigner" in str(cfg["type"]):
        return TASK_UTILS.build(cfg)
    if cfg:  # left over from the stock config that the head was put into
        warnings.warn(f"SASAPDHead uses SASAPDAssigner in place of {cfg['type']}", stacklevel=2)
    return SASAPDAssigner()


def _sent(values: Sequence, like: Tensor) -> Tensor:
    """As `like.new_tensor`, which would wait for a GPU to finish all its work."""
    return torch.tensor(values, dtype=like.dtype).to(like.device, non_blocking=True)


def _relu_that_recovers(raw: Tensor) -> Tensor:
    """ReLU's value with the identity's gradient, or a side that fell to 0 would stay there."""
    return F.relu(raw).detach() + (raw - raw.detach()) if raw.requires_grad else F.relu(raw)


def flatten_levels(levels: list[Tensor]) -> Tensor:
    return torch.cat([level.flatten(2).transpose(1, 2) for level in levels], dim=1).float()


def _gather(batch: list[InstanceData]) -> Boxes:
    return Boxes(
        corners=torch.cat([get_box_tensor(instances.bboxes) for instances in batch]).float(),
        classes=torch.cat([instances.labels for instances in batch]),
        images=torch.cat([torch.full_like(each.labels, i) for i, each in enumerate(batch)]),
    )


def _counted_points(points: Tensor, pyramid: Pyramid, ignored: list[InstanceData | None]) -> Tensor:
    """(B, P): False on padding and inside boxes that are marked to be ignored."""
    strides = pyramid.strides.repeat_interleave(pyramid.sizes.prod(dim=1), output_size=len(points))
    counted = (points - strides[:, None] / 2 < pyramid.image_sizes[:, None]).all(dim=2)
    for image, instances in enumerate(ignored):
        if instances:
            corners = get_box_tensor(instances.bboxes)[:, None]
            inside = (corners[..., :2] < points) & (points < corners[..., 2:])
            counted[image] &= ~inside.all(dim=2).any(dim=0)
    return counted
