"""YOLO's anchors: fitting them to boxes, and giving boxes to them.

Shapes: G boxes, L levels, A anchors a cell. A size is (width, height) in pixels.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MATCH_IOU = 0.213  # YOLOv4 gives a box every anchor that is at least this like it
K_MEANS_ROUNDS = 30


def size_iou(sizes: Tensor, others: Tensor) -> Tensor:
    """The IoU of each pair of boxes, were they to share their centre."""
    overlap = torch.minimum(sizes[:, None], others).prod(dim=2)
    return overlap / (sizes.prod(dim=1)[:, None] + others.prod(dim=1) - overlap)


def fit_anchors(sizes: Tensor, count: int) -> Tensor:
    """k-means with 1 - IoU as the distance, from quantiles of the area. Smallest first."""
    ranks = (torch.arange(count) + 0.5) / count * len(sizes)
    anchors = sizes[sizes.prod(dim=1).argsort(stable=True)[ranks.long()]]
    for _ in range(K_MEANS_ROUNDS):
        nearest = size_iou(sizes, anchors).argmax(dim=1)
        groups = nearest[:, None].expand(-1, 2)
        anchors = anchors.scatter_reduce(0, groups, sizes, "mean", include_self=False)
    return anchors[anchors.prod(dim=1).argsort(stable=True)]


def match_anchors(
    boxes: Tensor, anchors: Tensor, strides: Sequence[int], grids: Sequence[Sequence[int]]
) -> tuple[Tensor, Tensor]:
    """Pairs of a prior's index and its box's, for (L, A, 2) `anchors` on (height, width) `grids`.

    In the cell of its centre on each level, a box takes the anchors that pass `MATCH_IOU`, and
    its best one in any case. Of several boxes a prior keeps the one most like it.
    """
    per_cell = anchors.shape[1]
    stride = torch.tensor(strides, device=boxes.device)[:, None]
    grid = torch.tensor([(width, height) for height, width in grids], device=boxes.device)
    centres = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    column, row = (centres / stride).long().clamp(min=0).minimum(grid - 1).unbind(dim=2)  # (G, L)
    cells = grid.prod(dim=1)
    cell = cells.cumsum(dim=0) - cells + row * grid[:, 0] + column
    priors = (cell[..., None] * per_cell + torch.arange(per_cell).to(cell)).flatten(1)  # (G, L A)

    iou = size_iou(boxes[:, 2:] - boxes[:, :2], anchors.flatten(0, 1))
    wanted = (iou > MATCH_IOU).scatter(1, iou.argmax(dim=1, keepdim=True), True)
    order = iou[wanted].argsort(descending=True, stable=True)
    taken, groups = priors[wanted][order].unique(return_inverse=True)
    ranks = torch.arange(len(order)).to(order)
    first = torch.empty_like(taken).scatter_reduce(0, groups, ranks, "amin", include_self=False)
    return taken, wanted.nonzero()[order[first], 0]
