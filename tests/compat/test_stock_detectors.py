"""mmdetection's own configs train and predict on whichever ops are installed."""

from importlib.resources import files

import pytest
import torch
from mmengine import Config
from mmengine.registry import MODELS, DefaultScope
from mmengine.structures import InstanceData

import mmmetallo  # noqa: F401

CONFIGS = [
    "fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py",
    "atss/atss_r50_fpn_1x_coco.py",
    "autoassign/autoassign_r50-caffe_fpn_1x_coco.py",
    "gfl/gfl_r50_fpn_1x_coco.py",
    "faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py",
    "dcn/faster-rcnn_r50-dconv-c3-c5_fpn_1x_coco.py",
    "dcnv2/faster-rcnn_r50-mdconv-c3-c5_fpn_1x_coco.py",
]


def batch():
    from mmdet.structures import DetDataSample

    sample = DetDataSample(
        metainfo={"img_shape": (96, 96), "ori_shape": (96, 96), "scale_factor": (1.0, 1.0)},
        gt_instances=InstanceData(
            bboxes=torch.tensor([[8.0, 6, 50, 44]]), labels=torch.tensor([1])
        ),
    )
    return {"inputs": [torch.randint(256, (3, 96, 96)).byte()], "data_samples": [sample]}


@pytest.mark.parametrize("name", CONFIGS)
def test_loss_backward_and_predict(name):
    config = Config.fromfile(str(files("mmdet") / ".mim" / "configs" / name)).model
    # Only to keep the test quick, and to let an untrained network's boxes reach NMS.
    config.test_cfg.get("rcnn", config.test_cfg).score_thr = 0
    if "rpn" in config.test_cfg:
        config.train_cfg.rpn_proposal.max_per_img = config.test_cfg.rpn.max_per_img = 16
    torch.manual_seed(0)
    with DefaultScope.overwrite_default_scope("mmdet"):
        model = MODELS.build(config)
        loss, _ = model.parse_losses(model(**model.data_preprocessor(batch(), True), mode="loss"))
        loss.backward()
        with torch.no_grad():
            (result,) = model.eval().test_step(batch())

    gradients = [
        weight.grad for weight in model.backbone.layer2.parameters() if weight.requires_grad
    ]
    assert all(gradient.isfinite().all() and gradient.any() for gradient in gradients)
    boxes = result.pred_instances.bboxes
    assert len(boxes) and boxes.min() >= 0 and boxes.max() <= 96
