"""SASAPD's label assignment, for a whole batch at once. Shapes as in `candidates`."""

from dataclasses import dataclass
from typing import Literal

import torch
from mmdet.structures.bbox import bbox_overlaps
from torch import Tensor

from mmmetallo.models.det import weighting
from mmmetallo.models.det.candidates import Boxes, Candidates, Pyramid, find_candidates
from mmmetallo.registry import TASK_UTILS


@dataclass
class Assignment:
    point: Tensor  # the positives, as image * P + point
    box: Tensor  # the box of each
    weight: Tensor  # Eq 9
    iou: Tensor  # between each one's prediction and its box
    distances: Tensor  # from each to its box's four sides, in strides
    spared: Tensor  # points that are not background even where they are not positive
    best_levels: Tensor  # (G,): where each box has its lowest loss


@TASK_UTILS.register_module()
class SASAPDAssigner:
    """Sampling reweighting (SRS) over a box's points, soft selection (3S) over its levels.

    Args:
        shrink: The paper's epsilon.
        point_weights: "centre" weighs a point by its place in the box, as SAPD does.
        alpha: What a wrong class costs a point's score (Eq 4).
        top_levels: How many levels share a box in the second phase.
        soft_from: The share of the schedule after which that phase begins (Algorithm 2).
            Until then a box has only its best level.
        printed_level_weights: Use Eq 8 as printed.
        spare_unselected: False makes a box's candidates background on its other levels.
    """

    def __init__(
        self,
        *,
        shrink: float = 0.2,
        point_weights: Literal["srs", "centre"] = "srs",
        alpha: float = 0.1,
        top_levels: int = 3,
        soft_from: float = 0.5,
        printed_level_weights: bool = False,
        spare_unselected: bool = True,
    ) -> None:
        if point_weights not in ("srs", "centre"):
            raise ValueError(f'point_weights is "srs" or "centre", not {point_weights!r}')
        self.shrink, self.point_weights, self.alpha = shrink, point_weights, alpha
        self.top_levels, self.soft_from = top_levels, soft_from
        self.printed_level_weights, self.spare_unselected = printed_level_weights, spare_unselected

    @torch.no_grad()
    def assign(
        self,
        logits: Tensor,
        predicted: Tensor,
        boxes: Boxes,
        pyramid: Pyramid,
        progress: float,
        level_logits: Tensor | None = None,
    ) -> Assignment:
        """Match (B P, C) `logits` and (B P, 4) `predicted` boxes, `progress` into the schedule.

        A selector's (G, L) `level_logits` take the place of 3S in the second phase.
        """
        candidates = find_candidates(boxes, pyramid, self.shrink)
        point, box = candidates.point, candidates.box
        own_logits, classes = logits[point], boxes.classes[box]
        iou = bbox_overlaps(predicted[point], boxes.corners[box], is_aligned=True)
        losses = weighting.level_losses(
            weighting.point_losses(own_logits, classes, iou), candidates
        )
        by_point = self._weigh_points(
            iou, own_logits.argmax(dim=1) != classes, candidates, boxes, len(pyramid.image_sizes)
        )
        by_level = self._weigh_levels(losses, progress, level_logits)
        weight = by_point * by_level.flatten()[candidates.group]

        won = _smallest_box_wins(point, box, weight > 0, boxes.corners, len(logits))
        corners, place = boxes.corners[box[won]], candidates.place[won]
        strides = pyramid.strides[candidates.group[won] % len(pyramid.strides), None]
        return Assignment(
            point=point[won],
            box=box[won],
            weight=weight[won],
            iou=iou[won],
            distances=torch.cat([place - corners[:, :2], corners[:, 2:] - place], dim=1) / strides,
            spared=point if self.spare_unselected else point[:0],
            best_levels=losses.argmin(dim=1),
        )

    def _weigh_points(
        self,
        iou: Tensor,
        wrong_class: Tensor,
        candidates: Candidates,
        boxes: Boxes,
        batch_size: int,
    ) -> Tensor:
        if self.point_weights == "centre":
            return weighting.centre_weights(candidates.place, boxes.corners[candidates.box])
        largest_group = boxes.images.new_zeros(batch_size).scatter_reduce_(
            0, boxes.images, candidates.group_sizes.amax(dim=1), "amax"
        )
        scores = weighting.srs_scores(iou, wrong_class, self.alpha)
        return weighting.srs_weights(
            scores, candidates, largest_group[boxes.images[candidates.box]]
        )

    def _weigh_levels(self, losses: Tensor, progress: float, level_logits: Tensor | None) -> Tensor:
        if progress < self.soft_from:
            return weighting.level_weights(losses, 1)
        if level_logits is not None:
            return weighting.likeliest_levels(level_logits.softmax(dim=1), losses, self.top_levels)
        return weighting.level_weights(losses, self.top_levels, self.printed_level_weights)


def _smallest_box_wins(
    point: Tensor, box: Tensor, selected: Tensor, corners: Tensor, num_points: int
) -> Tensor:
    """Indices of the selected candidates that no smaller box claims too."""
    areas = (corners[:, 2:] - corners[:, :2]).prod(dim=1)
    claim = torch.where(selected, areas.argsort(stable=True).argsort()[box], len(corners))
    best = claim.new_full((num_points,), len(corners)).scatter_reduce_(0, point, claim, "amin")
    return torch.nonzero(selected & (claim == best[point]))[:, 0]
