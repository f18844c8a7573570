"""The tuned head. Shapes as in `candidates`; N bins."""

from typing import Any

import torch
from mmdet.utils import ConfigType
from mmengine.structures import InstanceData
from torch import Tensor, nn

from mmmetallo.models.det.assigner import Assignment
from mmmetallo.models.det.head import SASAPDHead
from mmmetallo.registry import MODELS
from mmmetallo.tasks.boxes.voting import Found, vote

# Towers without normalisation do not depend on how an image is tiled, but need He's start.
HE_INIT = {
    "type": "Kaiming",
    "layer": "Conv2d",
    "override": [
        {"type": "Normal", "name": "conv_cls", "std": 0.01, "bias_prob": 0.01},
        {"type": "Normal", "name": "conv_reg", "std": 0.001},
    ],
}
DISTRIBUTION_WEIGHT = 0.25
VOTING_SHARE = 0.4  # of a box's sides: the points within it are expected to vote


@MODELS.register_module()
class VotingSASAPDHead(SASAPDHead):
    """SASAPD with sharper boxes, whose points vote.

    SRS and 3S train many points for each box, and NMS would keep one of them by chance; here all
    have their say. As in generalised focal loss, a score learns its box's IoU, and a distance is
    the mean of a distribution over 0 to `bins` - 1 strides.
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int,
        *,
        bins: int = 16,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("init_cfg", HE_INIT)
        kwargs.setdefault("loss_cls", {"type": "mmdet.QualityFocalLoss", "use_sigmoid": True})
        kwargs.setdefault("loss_bbox", {"type": "mmdet.GIoULoss", "loss_weight": 2.0})
        super().__init__(num_classes, in_channels, **kwargs)
        self.conv_reg = nn.Conv2d(self.feat_channels, 4 * bins, 3, padding=1)
        self.bins = bins
        self.voter_spacings = tuple(stride / VOTING_SHARE for stride in self.strides)

    def _regression(self, raw: Tensor, stride: int) -> Tensor:
        """(B, 4 N, H, W) logits."""
        return raw

    def _distances(self, regressions: list[Tensor]) -> list[Tensor]:
        steps = torch.arange(self.bins, device=regressions[0].device)
        distances = []
        for level, stride in zip(regressions, self.strides, strict=True):
            by_side = level.permute(0, 2, 3, 1).reshape(len(level), *level.shape[2:], 4, self.bins)
            mean = (by_side.softmax(dim=4) * (steps * stride)).sum(dim=4)
            distances.append(mean.permute(0, 3, 1, 2))
        return distances

    def _more_losses(self, regressions: list[Tensor], positives: Assignment) -> dict[str, Tensor]:
        """Cross-entropy with the two bins around each true distance."""
        logits = _at_points(regressions, positives.point).view(-1, 4, self.bins)
        places = positives.distances.clamp(0, self.bins - 1)[..., None]
        shares = (1 - (torch.arange(self.bins, device=places.device) - places).abs()).clamp(min=0)
        entropy = -(shares * logits.log_softmax(dim=2)).sum(dim=2).mean(dim=1)
        return {"loss_dfl": DISTRIBUTION_WEIGHT * (entropy * positives.weight).sum()}

    def _bbox_post_process(
        self,
        results: InstanceData,
        cfg: ConfigType,
        rescale: bool = False,
        with_nms: bool = True,
        img_meta: dict | None = None,
    ) -> InstanceData:
        if with_nms and len(results):
            kept = super()._bbox_post_process(results, cfg)
            voted = vote(_found(kept), _found(results), cfg.nms.iou_threshold, self.voter_spacings)
            results, with_nms = _instances(voted, like=kept), False
        return super()._bbox_post_process(results, cfg, rescale, with_nms, img_meta)


def _at_points(levels: list[Tensor], points: Tensor) -> Tensor:
    """The rows `points` of the flattened batch, without copying all the others."""
    sizes = [level.shape[2] * level.shape[3] for level in levels]
    image, place = points // sum(sizes), points % sum(sizes)
    picked = levels[0].new_zeros(len(points), levels[0].shape[1])
    for level, size in zip(levels, sizes, strict=True):
        is_here = (place >= 0) & (place < size)
        picked = picked + level.flatten(2)[image, :, place.clamp(0, size - 1)] * is_here[:, None]
        place = place - size
    return picked


def _found(instances: InstanceData) -> Found:
    columns = instances.bboxes, instances.labels, instances.scores
    return Found(*(column.detach().cpu().numpy() for column in columns))


def _instances(found: Found, like: InstanceData) -> InstanceData:
    return InstanceData(
        bboxes=like.bboxes.new_tensor(found.boxes),
        labels=like.labels.new_tensor(found.classes),
        scores=like.scores.new_tensor(found.scores),
    )
