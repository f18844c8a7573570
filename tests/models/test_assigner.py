"""The batched assigner against the method written as plain loops."""

import math

import pytest
import torch
from torchvision.ops import box_iou

from mmmetallo.models import SASAPDAssigner
from mmmetallo.models.det.candidates import Boxes, Pyramid, find_candidates

STRIDES = (8, 16, 32, 64)
SIZES = [(math.ceil(96 / stride), math.ceil(64 / stride)) for stride in STRIDES]
CELLS = [
    (level, stride, (column + 0.5) * stride, (row + 0.5) * stride)
    for level, (stride, (columns, rows)) in enumerate(zip(STRIDES, SIZES, strict=True))
    for row in range(rows)
    for column in range(columns)
]
IMAGES = [(96, 64), (75, 41), (96, 64)]
PYRAMID = Pyramid(torch.tensor(STRIDES).float(), torch.tensor(SIZES), torch.tensor(IMAGES).float())


def slow_candidates(box, image_size, shrink):
    x1, y1, x2, y2 = box
    cx, cy = (x1 + x2) / 2, (y1 + y2) / 2
    found, finest = {}, []
    for point, (level, stride, x, y) in enumerate(CELLS):
        if x - stride / 2 >= image_size[0] or y - stride / 2 >= image_size[1]:
            continue
        if level == 0:
            finest.append((math.hypot(x - cx, y - cy), point))
        overlaps = (
            abs(x - cx) < (stride + shrink * (x2 - x1)) / 2
            and abs(y - cy) < (stride + shrink * (y2 - y1)) / 2
        )
        if overlaps and x1 < x < x2 and y1 < y < y2:
            found.setdefault(level, []).append(point)
    return found or {0: [min(finest)[1]]}


def slow_assign(logits, predicted, boxes, classes, image_size, shrink, keep):
    """{point: (box, weight)} for one image."""
    candidates = [slow_candidates(box.tolist(), image_size, shrink) for box in boxes]
    n_max = max((len(points) for levels in candidates for points in levels.values()), default=0)
    iou, claims = box_iou(predicted, boxes), {}
    for box, levels in enumerate(candidates):

        def loss(point, box=box):
            total = -math.log(max(iou[point, box], 1e-6))
            for k, p in enumerate(logits[point].sigmoid().tolist()):
                alpha, right = (0.25, p) if k == classes[box] else (0.75, 1 - p)
                total -= alpha * (1 - right) ** 2 * math.log(right)
            return total

        def score(point, box=box):
            return iou[point, box].item() * (1 if logits[point].argmax() == classes[box] else 0.9)

        means = {level: sum(map(loss, points)) / len(points) for level, points in levels.items()}
        best = sorted(means, key=means.get)[:keep]
        area = (boxes[box, 2:] - boxes[box, :2]).prod().item()
        for level in best:
            share = 1 / means[level] / sum(1 / means[other] for other in best)
            for rank, point in enumerate(sorted(levels[level], key=score, reverse=True)):
                claims.setdefault(point, []).append((area, box, share * (1 - rank / n_max)))
    return {point: min(claimed)[1:] for point, claimed in claims.items()}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("shrink", "progress", "keep"), [(0.2, 0.49, 1), (0.6, 0.5, 3)])
def test_matches_the_slow_loop(seed, shrink, progress, keep):
    torch.manual_seed(seed)
    images = torch.tensor([0] * 9 + [1] * 5)  # the third image is empty
    extent = PYRAMID.image_sizes[images]
    size = (torch.rand(14, 2) ** 2 * 0.95 + 0.01) * extent
    start = torch.rand(14, 2) * (extent - size)
    boxes = Boxes(torch.cat([start, start + size], 1), torch.randint(3, (14,)), images)
    centres = torch.tensor([cell[2:] for cell in CELLS])
    reach = torch.rand(2, 3, len(CELLS), 2) * 30
    predicted = torch.cat([centres - reach[0], centres + reach[1]], dim=2)
    logits = torch.randn(3, len(CELLS), 3)

    result = SASAPDAssigner(shrink=shrink).assign(
        logits.flatten(0, 1), predicted.flatten(0, 1), boxes, PYRAMID, progress
    )

    expected = {}
    for image, first_box in ((0, 0), (1, 9)):
        own = boxes.corners[images == image], boxes.classes[images == image]
        slow = slow_assign(logits[image], predicted[image], *own, IMAGES[image], shrink, keep)
        for point, (box, weight) in slow.items():
            expected[image * len(CELLS) + point, first_box + box] = weight
    pairs = zip(result.point.tolist(), result.box.tolist(), strict=True)
    assert dict(zip(pairs, result.weight.tolist(), strict=True)) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("box", "points"),
    [
        ([17, 9, 19, 11], [14]),  # holds no centre: the nearest point
        ([94, 62, 96, 64], [95]),
        ([8, 8, 24, 24], [13, 14, 25, 26, 120]),  # four fine cells meet its shrunk box
    ],
)
def test_tiny_boxes_have_candidates(box, points):
    boxes = Boxes(torch.tensor([box]).float(), torch.tensor([0]), torch.tensor([0]))
    assert find_candidates(boxes, PYRAMID, shrink=0.2).point.tolist() == points
