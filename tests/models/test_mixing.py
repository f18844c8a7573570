"""Our parts inside the toolboxes' own configs."""

import subprocess
import sys

import pytest
import torch
from mmengine.config import Config
from mmengine.registry import MODELS, init_default_scope
from mmengine.structures import InstanceData, PixelData
from torch import nn

from mmmetallo.compat import configs_dir

HEAD_IN_FCOS = """
_base_ = "mmdet::fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py"
model = dict(
    backbone=dict(depth=18, out_indices=(1, 2, 3), init_cfg=None, norm_eval=False),
    neck=[
        dict(type="FPN", in_channels=[128, 256, 512], out_channels=32, num_outs=5),
        dict(type="mmmetallo.ALFP", in_channels=32),
    ],
    bbox_head=dict(
        _delete_=True, type="mmmetallo.SASAPDHead", num_classes=2, in_channels=32,
        feat_channels=32, stacked_convs=1, norm_cfg=dict(type="GN", num_groups=4),
    ),
)
"""
HEAD_ON_RESNET = """
_base_ = "mmseg::_base_/models/fcn_r50-d8.py"
model = dict(
    pretrained=None,
    backbone=dict(depth=18, base_channels=8, stem_channels=8),
    decode_head=dict(
        _delete_=True, type="mmmetallo.MAUNetHead", in_channels=[8, 16, 32, 64], num_classes=2
    ),
    auxiliary_head=None,
)
"""
BACKBONE_UNDER_UPERNET = """
_base_ = "mmseg::_base_/models/upernet_r50.py"
model = dict(
    pretrained=None,
    backbone=dict(_delete_=True, type="mmmetallo.MAUNet", channels=[8, 8, 16, 16]),
    decode_head=dict(in_channels=[8, 8, 16, 16], channels=8, num_classes=2),
    auxiliary_head=None,
)
"""
META = dict.fromkeys(("img_shape", "ori_shape", "pad_shape"), (45, 61)) | {"scale_factor": (1, 1)}


def build(cfg, scope):
    from mmengine.model import revert_sync_batchnorm

    torch.manual_seed(0)
    init_default_scope(scope)
    return revert_sync_batchnorm(MODELS.build(cfg.model))


def overfit(text, scope, sample, steps):
    """The prediction for one odd-sized image with a bright block, after training on it."""
    model = build(Config.fromstring(text, ".py"), scope)
    model.init_weights()
    images = torch.randn(2, 3, 45, 61) / 4
    images[..., 8:36, 20:52] += 2
    optimizer = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(steps):
        optimizer.zero_grad()
        model.parse_losses(model.loss(images, [sample, sample]))[0].backward()
        optimizer.step()
    return model.predict(images, [sample, sample])[0]


def test_the_head_and_alfp_learn_inside_fcos():
    from mmdet.structures import DetDataSample

    box = InstanceData(bboxes=torch.tensor([[20.0, 8, 52, 36]]), labels=torch.tensor([1]))
    result = overfit(HEAD_IN_FCOS, "mmdet", DetDataSample(gt_instances=box, metainfo=META), 60)
    assert result.pred_instances.labels[0] == 1
    assert result.pred_instances.bboxes[0].tolist() == pytest.approx([20, 8, 52, 36], abs=7)


@pytest.mark.parametrize("text", [HEAD_ON_RESNET, BACKBONE_UNDER_UPERNET], ids=["head", "backbone"])
def test_maunet_learns_beside_stock_parts(text):
    from mmseg.structures import SegDataSample

    mask = torch.zeros(1, 45, 61, dtype=torch.long)
    mask[:, 8:36, 20:52] = 1
    result = overfit(
        text, "mmseg", SegDataSample(gt_sem_seg=PixelData(data=mask), metainfo=META), 40
    )
    assert (result.pred_sem_seg.data == mask).float().mean() > 0.95


def test_the_plain_u_net_has_23_convolutions_and_dropout():
    modules = list(
        build(Config.fromfile(configs_dir() / "unet/unet_dropout_spmid.py"), "mmseg").modules()
    )
    assert sum(isinstance(each, nn.Conv2d | nn.ConvTranspose2d) for each in modules) == 23
    assert [each.p for each in modules if isinstance(each, nn.Dropout)] == [0.1] * 9


@pytest.mark.parametrize(
    ("absent", "name", "baseline"),
    [("mmseg", "SASAPDHead", "YOLOV4Head"), ("mmdet", "MAUNetHead", "SAUNetHead")],
)
def test_each_half_needs_only_its_own_toolbox(absent, name, baseline):
    code = (
        f"import sys; sys.modules[{absent!r}] = None;"
        f"import mmmetallo.datasets, mmmetallo.training.launch;"
        f"from mmmetallo.models import {name};"
        f"from mmmetallo.models.baselines import {baseline}"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
