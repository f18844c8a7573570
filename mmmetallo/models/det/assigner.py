"""SASAPD's label assignment, for a whole batch at once. Shapes as in `candidates`."""

from dataclasses import dataclass

import torch
from mmdet.structures.bbox import bbox_overlaps
from torch import Tensor

from mmmetallo.models.det import weighting
from mmmetallo.models.det.candidates import Boxes, Pyramid, find_candidates
from mmmetallo.registry import TASK_UTILS


@dataclass
class Assignment:
    point: Tensor  # the positives, as image * P + point
    box: Tensor  # the box of each
    weight: Tensor  # Eq 9
    iou: Tensor  # between each one's prediction and its box
    spared: Tensor  # points that are not background even where they are not positive


@TASK_UTILS.register_module()
class SASAPDAssigner:
    """Sampling reweighting (SRS) over a box's points, soft selection (3S) over its levels.

    Args:
        shrink: The paper's epsilon.
        alpha: What a wrong class costs a point's score (Eq 4).
        top_levels: How many levels share a box in the second phase.
        soft_from: The share of the schedule after which that phase begins (Algorithm 2).
            Until then a box has only its best level.
        printed_level_weights: Use Eq 8 as printed.
    """

    def __init__(
        self,
        *,
        shrink: float = 0.2,
        alpha: float = 0.1,
        top_levels: int = 3,
        soft_from: float = 0.5,
        printed_level_weights: bool = False,
    ) -> None:
        self.shrink, self.alpha = shrink, alpha
        self.top_levels, self.soft_from = top_levels, soft_from
        self.printed_level_weights = printed_level_weights

    @torch.no_grad()
    def assign(
        self, logits: Tensor, predicted: Tensor, boxes: Boxes, pyramid: Pyramid, progress: float
    ) -> Assignment:
        """Match (B P, C) `logits` and (B P, 4) `predicted` boxes, `progress` into the schedule."""
        candidates = find_candidates(boxes, pyramid, self.shrink)
        point, box = candidates.point, candidates.box
        own_logits, classes = logits[point], boxes.classes[box]
        iou = bbox_overlaps(predicted[point], boxes.corners[box], is_aligned=True)

        scores = weighting.srs_scores(iou, own_logits.argmax(dim=1) != classes, self.alpha)
        largest_group = box.new_zeros(len(pyramid.image_sizes)).scatter_reduce_(
            0, boxes.images, candidates.group_sizes.amax(dim=1), "amax"
        )
        by_point = weighting.srs_weights(scores, candidates, largest_group[boxes.images[box]])

        losses = weighting.level_losses(
            weighting.point_losses(own_logits, classes, iou), candidates
        )
        keep = self.top_levels if progress >= self.soft_from else 1
        by_level = weighting.level_weights(losses, keep, self.printed_level_weights)
        weight = by_point * by_level.flatten()[candidates.group]

        won = _smallest_box_wins(point, box, weight > 0, boxes.corners, len(logits))
        return Assignment(point[won], box[won], weight[won], iou[won], spared=point)


def _smallest_box_wins(
    point: Tensor, box: Tensor, selected: Tensor, corners: Tensor, num_points: int
) -> Tensor:
    """Indices of the selected candidates that no smaller box claims too."""
    areas = (corners[:, 2:] - corners[:, :2]).prod(dim=1)
    claim = torch.where(selected, areas.argsort(stable=True).argsort()[box], len(corners))
    best = claim.new_full((num_points,), len(corners)).scatter_reduce_(0, point, claim, "amin")
    return torch.nonzero(selected & (claim == best[point]))[:, 0]
