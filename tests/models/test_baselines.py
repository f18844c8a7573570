"""What the contract test would not notice in the reimplemented baselines."""

import pytest
import torch
from mmengine.registry import init_default_scope
from mmengine.structures import InstanceData
from torch.nn import functional as F

from mmmetallo.models.baselines import DenseNet, NestedUNetHead, SAUNetHead, YOLOV4Head
from mmmetallo.models.baselines.munet import ResidualSkip
from mmmetallo.models.baselines.shape_stream import canny_edges, edge_loss
from mmmetallo.models.baselines.yolo_anchors import fit_anchors, match_anchors
from mmmetallo.models.baselines.yolo_neck import SpatialPyramidPooling


def test_a_nested_column_sees_only_as_deep_as_its_number():
    init_default_scope("mmseg")
    torch.manual_seed(0)
    head = NestedUNetHead(in_channels=(4, 4, 4, 4), num_classes=2, attention=True)
    maps = [torch.randn(1, 4, side, side, requires_grad=True) for side in (15, 8, 4, 2)]
    for column, logits in enumerate(head.logits_by_column(maps), start=1):
        gradients = torch.autograd.grad(logits.sum(), maps, retain_graph=True, allow_unused=True)
        assert [each is not None for each in gradients] == [row <= column for row in range(4)]


def test_a_residual_skip_passes_on_only_what_pooling_loses():
    skip = ResidualSkip(1)
    skip.conv = torch.nn.Identity()
    skip.restore.load_state_dict({"weight": torch.ones(1, 1, 2, 2), "bias": torch.zeros(1)})
    features = torch.tensor([[[[1.0, 3, 5], [3, 3, 5]]]])
    lost = skip(features, torch.tensor([[[[3.0, 5]]]]))
    assert lost.tolist() == [[[[-2, 0, 0], [0, 0, 0]]]]


@pytest.mark.parametrize("size", [(1, 1), (17, 50)])
def test_saunet_needs_no_padding(size):
    init_default_scope("mmseg")
    encoder = DenseNet(growth_rate=8, blocks=(1, 1, 1, 1), stem_channels=8).eval()
    head = SAUNetHead(in_channels=(3, 8, 8, 8, 16), channels=[16] * 5, num_classes=4).eval()
    assert head(encoder(torch.zeros(1, 3, *size))).shape == (1, 4, *size)


def test_canny_finds_a_step_in_a_normalised_image():
    image = torch.zeros(1, 3, 6, 8)
    image[..., 4:] = 1
    assert canny_edges(image)[0, 0].tolist() == [[0, 0, 0, 1, 0, 0, 0, 0]] * 6


def test_edges_lie_between_classes_and_not_beside_ignored_pixels():
    label = torch.tensor([[[[0, 0, 2, 2, 2, 255, 0]]]])
    logits = torch.zeros(1, 1, 1, 7, requires_grad=True)
    edge_loss(logits, label, 255).backward()
    assert (-logits.grad.flatten() * 8).tolist() == [-1, 1, 1, -1, 0, 0, 0]


def test_pyramid_pooling_spans_5_9_and_13():
    features = torch.randn(1, 2, 15, 20, generator=torch.Generator().manual_seed(0))
    expected = [F.max_pool2d(features, side, 1, side // 2) for side in (1, 5, 9, 13)]
    assert torch.equal(SpatialPyramidPooling()(features), torch.cat(expected, dim=1))


def test_anchors_are_the_means_of_clusters():
    sizes = torch.tensor([[80.0, 20], [9, 10], [84, 22], [11, 10], [10, 30], [10, 34]])
    assert fit_anchors(sizes, 3).tolist() == [[10, 10], [10, 32], [82, 21]]


def test_a_box_takes_like_anchors_in_its_cell_and_the_likest_box_wins():
    anchors = torch.tensor([[[4.0, 4], [8, 8]], [[16, 16], [32, 32]]])
    boxes = torch.tensor(
        [
            [16.0, 8, 24, 16],  # 8 px, in cells 6 and 8 + 1: IoU 1/4, 1, 1/4, 1/16
            [18, 10, 22, 14],  # 4 px, in the same cells: IoU 1, 1/4, 1/16, 1/64
            [0, 0, 1, 1],  # like no anchor, so it takes its best
        ]
    )
    priors, owners = match_anchors(boxes, anchors, (8, 16), [(2, 4), (1, 2)])
    assert dict(zip(priors.tolist(), owners.tolist(), strict=True)) == {0: 2, 12: 1, 13: 0, 18: 0}


def test_yolo_s_anchors_fit_the_first_boxes_then_stay_and_are_restored():
    init_default_scope("mmdet")
    head, restored = (YOLOV4Head(in_channels=[4], strides=[8], num_classes=1) for _ in range(2))
    maps = [torch.zeros(1, 18, 1, 1)]

    def step(*boxes):
        corners = torch.tensor(boxes).float().view(-1, 4)
        truth = InstanceData(bboxes=corners, labels=torch.zeros(len(boxes), dtype=torch.long))
        return head.loss_by_feat(maps, [truth])

    empty = {name: loss.item() for name, loss in step().items()}
    assert empty == pytest.approx({"loss_bbox": 0, "loss_conf": 3 * 0.6931, "loss_cls": 0}, 1e-3)
    for _ in range(64):
        step([0, 0, 6, 2])
    for _ in range(64):
        step([0, 0, 8, 8])
    restored.load_state_dict(head.state_dict())
    found = restored.predict_by_feat(maps, [{}], {"nms_pre": 10}, with_nms=False)[0]
    assert found.bboxes.tolist() == [[1, 3, 7, 5]] * 3
