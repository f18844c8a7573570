"""Which anchor points may answer for which box.

Shapes: B images, L levels, P points an image (level by level, row by row), G boxes in the batch,
K candidates. Candidates are listed, never tested point by box, so the cost grows with K, not P G.
"""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class Pyramid:
    strides: Tensor  # (L,)
    sizes: Tensor  # (L, 2): columns, rows
    image_sizes: Tensor  # (B, 2): width, height before padding

    @property
    def unpadded_sizes(self) -> Tensor:
        """(B, L, 2): the columns and rows that hold some of each image."""
        covered = torch.ceil(self.image_sizes[:, None] / self.strides[:, None]).long()
        return torch.minimum(covered, self.sizes)


@dataclass
class Boxes:
    """The labelled boxes of a batch."""

    corners: Tensor  # (G, 4)
    classes: Tensor  # (G,)
    images: Tensor  # (G,)


@dataclass
class Candidates:
    """Ordered by box, then level, then point."""

    box: Tensor  # (K,)
    group: Tensor  # (K,): box * L + level
    point: Tensor  # (K,): image * P + point
    place: Tensor  # (K, 2): x, y in pixels
    group_sizes: Tensor  # (G, L)


def places_in_groups(group: Tensor, group_sizes: Tensor) -> Tensor:
    """0, 1, 2, ... within each run of the sorted `group`."""
    sizes = group_sizes.flatten()
    return torch.arange(len(group), device=group.device) - (sizes.cumsum(0) - sizes)[group]


def find_candidates(boxes: Boxes, pyramid: Pyramid, shrink: float) -> Candidates:
    """The cells that overlap a box shrunk by `shrink` and whose centre lies in the full box.

    The paper's "point inside the shrunk box" leaves most small boxes without any. A box that
    still has none gets the nearest point of the finest level.
    """
    in_cells = boxes.corners[:, None] / pyramid.strides[:, None]  # (G, L, 4)
    low, high = in_cells[..., :2], in_cells[..., 2:]
    centre, reach = (low + high) / 2, (high - low) * shrink / 2
    limit = pyramid.unpadded_sizes[boxes.images]
    first = torch.maximum((centre - reach).floor(), (low + 0.5).floor()).long().clamp(min=0)
    stop = torch.minimum((centre + reach).ceil(), (high - 0.5).ceil()).long()
    span = (torch.minimum(stop, limit) - first).clamp(min=0)  # (G, L, 2): columns, rows

    orphan = span.prod(dim=2).sum(dim=1, keepdim=True) == 0
    nearest = torch.minimum(centre[:, 0].long().clamp(min=0), limit[:, 0] - 1)
    first[:, 0] = torch.where(orphan, nearest, first[:, 0])
    span[:, 0] = torch.where(orphan, 1, span[:, 0])

    group_sizes = span.prod(dim=2)
    group = torch.repeat_interleave(group_sizes.flatten())
    box, level = group // len(pyramid.strides), group % len(pyramid.strides)
    index, columns = places_in_groups(group, group_sizes), span[box, level, 0]
    column, row = first[box, level, 0] + index % columns, first[box, level, 1] + index // columns
    points = pyramid.sizes.prod(dim=1)
    level_start = boxes.images[box] * points.sum() + (points.cumsum(0) - points)[level]
    point = level_start + row * pyramid.sizes[level, 0] + column
    place = (torch.stack([column, row], dim=1) + 0.5) * pyramid.strides[level, None]
    return Candidates(box, group, point, place, group_sizes)
