import math

import cv2
import numpy as np
import pytest
import torch
from mmengine.config import ConfigDict
from mmengine.dataset import pseudo_collate
from mmengine.evaluator import Evaluator
from mmengine.registry import MODELS, TRANSFORMS, init_default_scope

from mmmetallo.tasks.instances.maps import NO_LABEL

SIZE = (48, 64)


def segmentor(backbone, channels, **head):
    torch.manual_seed(0)
    init_default_scope("mmseg")
    head = {
        "type": "mmmetallo.MAUNetInstanceHead",
        "in_channels": channels,
        "num_classes": 3,
        **head,
    }
    preprocessor = {"type": "SegDataPreProcessor", "size": SIZE, "mean": [100] * 3, "std": [60] * 3}
    return MODELS.build(
        {
            "type": "EncoderDecoder",
            "data_preprocessor": preprocessor,
            "backbone": backbone,
            "decode_head": head,
            "test_cfg": ConfigDict(mode="whole"),
        }
    )


@pytest.fixture
def model():
    return segmentor({"type": "mmmetallo.MAUNet", "channels": (8, 16, 16)}, (8, 16, 16), upscale=1)


def batch(unlabelled=False):
    """Two bright discs that overlap, and a dark one of another class."""
    image, ids = np.full((*SIZE, 3), 100, np.uint8), np.zeros(SIZE, np.int32)
    for number, (centre, grey) in enumerate([((14, 16), 220), ((28, 22), 220), ((48, 32), 20)], 1):
        cv2.circle(image, centre, 10, (grey,) * 3, -1)
        cv2.circle(ids, centre, 10, number, -1)
    ids = np.full_like(ids, NO_LABEL) if unlabelled else ids
    results = {"img": image, "img_shape": SIZE, "ori_shape": SIZE}
    results |= {"gt_ids": ids, "gt_classes": np.array([0, 0, 1])}
    return pseudo_collate([TRANSFORMS.build({"type": "mmmetallo.PackObjectInputs"})(results)])


def losses(model, data):
    return model(**model.data_preprocessor(data, True), mode="loss")


def test_a_head_that_knows_nothing_has_the_losses_of_a_guess(model):
    for weights in model.decode_head.conv_seg.parameters():
        weights.data.zero_()
    found = [loss.item() for loss in losses(model, batch()).values()]
    assert found == pytest.approx([math.log(3), 2 * math.log(2), 4 * math.log(2)], rel=1e-4)


def test_unlabelled_pixels_cost_nothing(model):
    assert sum(losses(model, batch(unlabelled=True)).values()) == 0


def test_it_learns_to_part_two_objects_of_one_class(model):
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
    for _ in range(80):
        optimizer.zero_grad()
        sum(losses(model, batch()).values()).backward()
        optimizer.step()
    with torch.no_grad():
        (result,) = model.eval().test_step(batch())
    evaluator = Evaluator({"type": "mmmetallo.InstanceMetric"})
    evaluator.dataset_meta = {"classes": ("matrix", "bright", "dark")}
    evaluator.process([result])
    scores = evaluator.evaluate(1)
    assert (scores["objects/Jaccard"], scores["objects/count_error"]) == (1, 0)
    assert scores["objects/PQ"] > 0.85
    assert (result.pred_sem_seg.data == result.gt_sem_seg.data).float().mean() > 0.98


def test_a_stock_backbone_gives_maps_at_full_resolution():
    backbone = {"type": "ResNet", "depth": 18, "stem_channels": 8, "base_channels": 8}
    model = segmentor(backbone, (8, 16, 32, 64), upscale=4)
    assert model(torch.zeros(2, 3, *SIZE)).shape == (2, 3 + 2, *SIZE)
