"""What every model of the paper's Tables 4 and 5 must do, and that every shipped config builds."""

import math

import pytest
import torch
from mmdet.structures import DetDataSample
from mmdet.structures.bbox import bbox_overlaps
from mmengine.config import Config
from mmengine.logging import MessageHub
from mmengine.registry import MODELS, init_default_scope
from mmengine.structures import InstanceData, PixelData
from mmseg.structures import SegDataSample

from mmmetallo.compat import configs_dir
from mmmetallo.training.runner.precision import compute_losses_in_float32

CONFIGS = {
    path.stem: path
    for path in sorted(configs_dir().glob("[!_]*/*.py"))
    if path.parent.name != "benchmarks"
}

# A full-size config: its CPU-size twin, and its millions of parameters with their tolerance.
SEGMENTORS = {
    "unet_spmid": ("unet_narrow_spmid", 7.76, 0.01),
    "maunet_dual_spmid": ("maunet_dual_narrow_spmid", 7.89, 0.01),
    "maunet_minus_spmid": ("maunet_minus_narrow_spmid", 8.77, 0.01),
    "maunet_spmid": ("maunet_narrow_spmid", 8.77, 0.01),
    "unetpp_spmid": ("unetpp_narrow_spmid", 9.04, 0.01),
    "anunet_spmid": ("anunet_narrow_spmid", 9.2, 0.05),
    "munet_spmid": ("munet_narrow_spmid", 8.9, 0.05),
    "saunet_spmid": ("saunet_narrow_spmid", 32, 0.5),
    "deeplabv3plus_spmid": ("deeplabv3plus_r18_spmid", 63, 0.5),
}
# ResNeXt-101 without its classifier, the offsets of 30 deformable convolutions, the FPN,
# eight tower convolutions, and four classes and four distances.
X101 = 42.129 + 2.572 + 3.869 + 4.721 + 0.018
SELECTOR, ALFP, DISTANCE_BINS = 4.131, 0.132, 0.148
DETECTORS = {
    "sapd_x101_mpmid": ("sapd_r18_mpmid", X101 + SELECTOR, 0.01),
    "sapd_srs_x101_mpmid": ("sapd_srs_r18_mpmid", X101 + SELECTOR, 0.01),
    "sapd_3s_x101_mpmid": ("sapd_3s_r18_mpmid", X101, 0.01),
    "sasapd_x101_mpmid": ("sasapd_r18_mpmid", X101 + ALFP, 0.01),
    "fcos_x101_mpmid": ("fcos_r18_mpmid", X101, 0.01),
    "atss_x101_mpmid": ("atss_r18_mpmid", X101, 0.01),
    "gfl_x101_mpmid": ("gfl_r18_mpmid", X101 + DISTANCE_BINS, 0.01),
    "autoassign_x101_mpmid": ("autoassign_r18_mpmid", X101, 0.01),
    "yolov4_b3_mpmid": ("yolov4_r18_mpmid", 47, 0.5),
}
TABLES = SEGMENTORS | DETECTORS

MOST_STEPS = 200
SIZE = (45, 61)
META = {"img_shape": SIZE, "ori_shape": SIZE, "scale_factor": (1, 1)}
# An image each. They differ in class and place, so no constant answer fits both.
BLOCKS = [((22, 6, 54, 34), 1, 240), ((5, 12, 33, 42), 2, 15)]


def build(cfg):
    torch.manual_seed(0)
    init_default_scope(cfg.default_scope)
    return MODELS.build(cfg.model)


def batch(is_segmentor):
    generator = torch.Generator().manual_seed(0)
    images, samples = [], []
    for (left, top, right, bottom), label, grey in BLOCKS:
        mask = torch.zeros(1, *SIZE, dtype=torch.long)
        mask[:, top:bottom, left:right] = label
        noise = torch.randint(-10, 10, (3, *SIZE), generator=generator)
        images.append((torch.where(mask > 0, grey, 120) + noise).byte())
        if is_segmentor:
            samples.append(SegDataSample(gt_sem_seg=PixelData(data=mask), metainfo=META))
        else:
            boxes = torch.tensor([[left, top, right, bottom]]).float()
            truth = InstanceData(bboxes=boxes, labels=torch.tensor([label]))
            samples.append(DetDataSample(gt_instances=truth, metainfo=META))
    return {"inputs": images, "data_samples": samples}


def loss_of(model, data):
    return model.parse_losses(model(**model.data_preprocessor(data, True), mode="loss"))[0]


def overfit(cfg, is_right, monkeypatch):
    """Train from scratch until `is_right` holds of each image's prediction, or fail."""
    is_segmentor = "decode_head" in cfg.model
    cfg.model["decode_head" if is_segmentor else "bbox_head"].num_classes = 3
    cfg.model.backbone.init_cfg = None
    model = build(cfg).to(memory_format=torch.channels_last)
    model.init_weights()
    compute_losses_in_float32(model)
    groups = [  # a classifier starts near zero, and needs the higher rate to catch up
        {"params": parameter, "lr": 3e-2 if "conv_seg" in name else 5e-4}
        for name, parameter in model.named_parameters()
    ]
    optimizer = torch.optim.Adam(groups, betas=(0.8, 0.99))
    progress = MessageHub.get_current_instance().runtime_info
    monkeypatch.setitem(progress, "max_iters", 10)  # so that both phases of a schedule run
    for step in range(MOST_STEPS):
        monkeypatch.setitem(progress, "iter", min(step, 9))
        optimizer.zero_grad()
        model.train()
        if step >= 20:  # statistics of a few cells differ too much between training and testing
            model.apply(lambda module: isinstance(module, torch.nn.BatchNorm2d) and module.eval())
        loss_of(model, batch(is_segmentor)).backward()
        optimizer.step()
        if step % 5 == 4:
            with torch.no_grad():
                if all(map(is_right, model.eval().test_step(batch(is_segmentor)))):
                    return model
    pytest.fail(f"still wrong after {MOST_STEPS} steps")


def has_right_mask(result):
    predicted, truth = result.pred_sem_seg.data, result.gt_sem_seg.data
    return ((predicted == truth) & (truth > 0)).sum() / (predicted + truth > 0).sum() > 0.9


def has_right_best_box(result):
    found, truth = result.pred_instances, result.gt_instances
    best = found[found.scores.argsort(descending=True)[:1]]
    is_close = bbox_overlaps(best.bboxes, truth.bboxes)[:, 0] > 0.7
    return (is_close & (best.labels == truth.labels) & (best.scores > 0.2)).any()


def loss_in_bfloat16(model, data):
    with torch.autocast("cpu", torch.bfloat16):
        loss = loss_of(model.train(), data)
    loss.backward()
    return loss.item()


@pytest.mark.parametrize("name", CONFIGS | TABLES)
def test_a_config_builds_at_its_stated_size_and_takes_an_odd_image(name, monkeypatch):
    for slow_start in ("kaiming_uniform_", "kaiming_normal_"):
        monkeypatch.setattr(torch.nn.init, slow_start, lambda weight, **_: weight.detach().zero_())
    cfg = Config.fromfile(CONFIGS[name])
    model = build(cfg).eval()
    if name in TABLES:
        _, millions, tolerance = TABLES[name]
        count = sum(parameter.numel() for parameter in model.parameters())
        assert count / 1e6 == pytest.approx(millions, abs=tolerance)
    with torch.no_grad():
        if "decode_head" in cfg.model:
            logits = model.test_step(batch(is_segmentor=True))[0].seg_logits.data
            shape_maps = 2 * ("Instance" in cfg.model.decode_head.type)
            assert logits.shape == (cfg.model.decode_head.num_classes + shape_maps, *SIZE)
        else:
            finest = model(torch.zeros(1, 3, *SIZE))[0][0]
            stride = model.bbox_head.prior_generator.strides[0][0]
            assert finest.shape[2:] == tuple(math.ceil(side / stride) for side in SIZE)


@pytest.mark.parametrize("name", [twin for twin, *_ in SEGMENTORS.values()])
def test_a_segmentor_overfits_and_skips_ignored_pixels(name, monkeypatch):
    model = overfit(Config.fromfile(CONFIGS[name]), has_right_mask, monkeypatch)
    unlabelled = batch(is_segmentor=True)
    for sample in unlabelled["data_samples"]:
        sample.gt_sem_seg.data.fill_(255)
    assert loss_in_bfloat16(model, unlabelled) == 0


@pytest.mark.parametrize("name", [twin for twin, *_ in DETECTORS.values()])
def test_a_detector_overfits(name, monkeypatch):
    cfg = Config.fromfile(CONFIGS[name])
    cfg.model.backbone.update(stem_channels=8, base_channels=8)
    neck = cfg.model.neck[0] if isinstance(cfg.model.neck, list) else cfg.model.neck
    neck.in_channels = [width // 8 for width in neck.in_channels]
    model = overfit(cfg, has_right_best_box, monkeypatch)
    if cfg.mixed_precision:
        data = batch(is_segmentor=False)
        exact = loss_of(model.train(), data).item()
        assert loss_in_bfloat16(model, data) == pytest.approx(exact, rel=0.2)
