"""MAUNet's decoder for objects that touch."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.utils import SampleList
from torch import Tensor
from torch.nn import functional as F

from mmmetallo.models.seg.head import MAUNetHead
from mmmetallo.registry import MODELS

SHAPE_MAPS = 2  # boundary and depth, after the classes


@MODELS.register_module()
class MAUNetInstanceHead(MAUNetHead):
    """Predicts each pixel's class, whether it lies on a boundary, and its depth in its object.

    `mmmetallo.PackObjectInputs` makes the targets, and `tasks.instances` numbers the objects.

    Args:
        num_classes: With the background, which is class 0.
        boundary_weight: Of the boundary's loss, where that of the classes is 1.
        depth_weight: Likewise.
        kwargs: As for `MAUNetHead`. The losses are fixed.
    """

    def __init__(
        self,
        *,
        num_classes: int,
        upscale: int = 2,
        boundary_weight: float = 2.0,
        depth_weight: float = 4.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_classes=num_classes + SHAPE_MAPS, upscale=upscale, **kwargs)
        self.num_classes = num_classes
        self.boundary_weight, self.depth_weight = boundary_weight, depth_weight

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: SampleList) -> dict:
        """Unweighted cross-entropies, so that the boundary map sums to the boundaries' area."""
        classes, boundary, depth = (
            torch.cat([sample.get(key).data for sample in batch_data_samples])
            for key in ("gt_sem_seg", "gt_edge_map", "gt_depth_map")
        )
        logits = _resized(seg_logits.float().contiguous(), classes.shape[1:])
        is_labelled = (classes != self.ignore_index).float()

        def shape_loss(channel: int, target: Tensor) -> Tensor:
            return F.binary_cross_entropy_with_logits(
                logits[:, channel], target.float() * is_labelled, is_labelled
            )

        return {
            "loss_class": F.cross_entropy(
                logits[:, :-SHAPE_MAPS], classes, ignore_index=self.ignore_index, reduction="none"
            ).mean(),
            "loss_boundary": self.boundary_weight * shape_loss(-2, boundary),
            "loss_depth": self.depth_weight * shape_loss(-1, depth),
        }

    def predict_by_feat(self, seg_logits: Tensor, batch_img_metas: list[dict]) -> Tensor:
        """The classes' logits, then boundary and depth from 0 to 1.

        The best class is lifted to 2, so that the segmentor's argmax still gives a class mask.
        """
        logits = super().predict_by_feat(seg_logits, batch_img_metas)
        classes, shape = logits[:, :-SHAPE_MAPS], logits[:, -SHAPE_MAPS:]
        return torch.cat([classes - classes.amax(1, keepdim=True) + 2, shape.sigmoid()], dim=1)


def _resized(logits: Tensor, size: Sequence[int]) -> Tensor:
    return logits if logits.shape[2:] == size else F.interpolate(logits, size, mode="bilinear")
