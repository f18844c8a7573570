import math

import pytest
import torch
from mmengine.config import ConfigDict
from mmengine.structures import InstanceData

from mmmetallo.imaging.tiling import Tile
from mmmetallo.inference import ModelCard
from mmmetallo.models import VotingSASAPDHead
from mmmetallo.tasks.boxes.stitching import tile_boxes


def small_head(strides=(8,), **options):
    return VotingSASAPDHead(1, 4, feat_channels=4, stacked_convs=1, strides=strides, **options)


def distributions(*shares, side=1):
    """The same over the bins for all four distances of all points."""
    return torch.tensor(shares * 4).log()[None, :, None, None].expand(1, -1, side, side)


def test_a_distance_is_its_distribution_s_mean():
    _, boxes = small_head(bins=3).decode(
        [torch.zeros(1, 1, 1, 1)], [distributions(0.5, 0.25, 0.25)]
    )
    assert boxes[0, 0].tolist() == pytest.approx([4 - 6, 4 - 6, 4 + 6, 4 + 6])


def test_the_two_bins_around_a_distance_learn_it():
    box = InstanceData(bboxes=torch.tensor([[2.0, 2, 6, 6]]), labels=torch.tensor([0]))
    losses = small_head(bins=3).loss_by_feat(
        [torch.zeros(1, 1, 1, 1)], [distributions(0.5, 0.25, 0.25)], [box], [{"img_shape": (8, 8)}]
    )
    entropy = -0.75 * math.log(0.5) - 0.25 * math.log(0.25)  # each side is 1/4 stride away
    assert losses["loss_dfl"].item() == pytest.approx(0.25 * entropy)


def test_unselected_levels_may_be_background():
    def loss(spare):
        assigner = {"type": "mmmetallo.SASAPDAssigner", "spare_unselected": spare, "top_levels": 1}
        head = small_head((8, 16), bins=2, train_cfg={"assigner": assigner})
        box = InstanceData(bboxes=torch.tensor([[0.0, 0, 10, 10]]), labels=torch.tensor([0]))
        logits = [torch.zeros(1, 1, side, side) for side in (2, 1)]
        regressions = [distributions(0.5, 0.5, side=side) for side in (2, 1)]
        return head.loss_by_feat(logits, regressions, [box], [{"img_shape": (16, 16)}])["loss_cls"]

    assert (loss(False) - loss(True)).item() == pytest.approx(0.25 * math.log(2))


def test_the_toolbox_and_analyze_find_the_same_boxes():
    torch.manual_seed(0)
    test_cfg = ConfigDict(
        score_thr=0.05, max_per_img=999, nms={"type": "nms", "iou_threshold": 0.6}
    )
    head = small_head((8, 16), bins=4, test_cfg=test_cfg)
    logits = [torch.randn(1, 1, side, side) for side in (8, 4)]
    regressions = [torch.randn(1, 16, side, side) for side in (8, 4)]
    meta = {"img_shape": (64, 64), "scale_factor": (0.5, 0.5)}
    (predicted,) = head.predict_by_feat(logits, regressions, batch_img_metas=[meta], rescale=True)

    voting = {"box_voting": True, "voter_spacings": head.voter_spacings}
    card = ModelCard("detection", ("grain",), score_threshold=0.05, nms_iou=0.6, **voting)
    scores, boxes = (each[0].numpy() for each in head.decode(logits, regressions))
    found = tile_boxes(Tile((0, 0, 64, 64), (0, 0, 64, 64)), scores, boxes, card)
    confident = predicted[predicted.scores > 0.05]
    assert len(found.boxes) > 10
    assert confident.bboxes.numpy() == pytest.approx(2 * found.boxes, abs=1e-3)
    assert confident.scores.numpy() == pytest.approx(found.scores, abs=1e-5)
