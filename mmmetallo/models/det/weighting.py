"""How a box's points and levels are weighed: by SRS and 3S, or as SAPD does.

Shapes as in `candidates`.
"""

import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import sigmoid_focal_loss

from mmmetallo.models.det.candidates import Candidates, places_in_groups

EPSILON = 1e-6


def srs_scores(iou: Tensor, wrong_class: Tensor, alpha: float) -> Tensor:
    """Eq 4, which as printed gives the right class a score of 0."""
    return (1 - alpha * wrong_class) * iou


def srs_weights(scores: Tensor, candidates: Candidates, largest_group: Tensor) -> Tensor:
    """Eq 5: 1 - rank / n_max, ranking each (box, level) from 0 so that no weight is 0."""
    by_score = scores.argsort(descending=True, stable=True)
    order = by_score[candidates.group[by_score].argsort(stable=True)]
    rank = torch.empty_like(order)
    rank[order] = places_in_groups(candidates.group, candidates.group_sizes)
    return 1 - rank / largest_group


def centre_weights(places: Tensor, corners: Tensor) -> Tensor:
    """SAPD's min(l, r) min(t, b) / (max(l, r) max(t, b)), and never quite 0."""
    before, after = places - corners[:, :2], corners[:, 2:] - places
    near, far = torch.minimum(before, after), torch.maximum(before, after)
    return (near / far.clamp(min=EPSILON)).clamp(min=0).prod(dim=1).clamp(min=EPSILON)


def point_losses(logits: Tensor, classes: Tensor, iou: Tensor) -> Tensor:
    """Eq 6 for a positive: focal loss - ln IoU."""
    target = F.one_hot(classes, logits.shape[1]).to(logits.dtype)
    focal = sigmoid_focal_loss(logits, target, alpha=0.25, gamma=2.0).sum(dim=1)
    return focal - iou.clamp(min=EPSILON).log()


def level_losses(losses: Tensor, candidates: Candidates) -> Tensor:
    """Eq 7: (G, L) mean loss of a box's candidates, infinite on levels that have none."""
    sizes = candidates.group_sizes
    total = losses.new_zeros(sizes.numel()).index_add_(0, candidates.group, losses)
    return torch.where(sizes > 0, total.view_as(sizes) / sizes, torch.inf)


def level_weights(losses: Tensor, keep: int, as_printed: bool = False) -> Tensor:
    """Eq 8: share each box among its `keep` lowest-loss levels in proportion to 1 / loss.

    `as_printed` shares in proportion to the loss, so that the worst of them weighs most.
    """
    best = losses.argsort(dim=1, stable=True)[:, :keep]
    lowest = losses.gather(1, best).clamp(min=EPSILON)
    share = torch.where(lowest.isfinite(), lowest if as_printed else 1 / lowest, 0)
    share = share / share.sum(dim=1, keepdim=True).clamp(min=EPSILON**2)
    return torch.zeros_like(losses).scatter_(1, best, share)


def likeliest_levels(probabilities: Tensor, losses: Tensor, keep: int) -> Tensor:
    """SAPD's weights: the selector's `keep` top probabilities, among levels with candidates."""
    possible = probabilities * losses.isfinite()
    best = possible.argsort(dim=1, descending=True, stable=True)[:, :keep]
    return torch.zeros_like(losses).scatter_(1, best, possible.gather(1, best))
