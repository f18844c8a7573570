"""Toy protocols and models on the generated images."""

import shutil

import pytest

from mmmetallo.compat import configs_dir
from mmmetallo.training.benchmark import timing
from mmmetallo.training.benchmark.launch import benchmark

PROTOCOL = """
_base_ = [{base!r} + "/runtimes/{runtime}.py", {base!r} + "/schedules/cosine.py"]
data_root = {root!r}
source = dict(type="mmmetallo.{folder}", data_root=data_root)
resize = dict(type="Resize", scale_factor=1.0)
load = [dict(type="LoadImageFromFile"), resize, dict(type="LoadAnnotations")]
view, pack = dict(type="mmmetallo.RandomView", size=(32, 32)), dict(type={pack!r})
own = dict(**source, split="train", pipeline=[*load, view, pack])
train_dataloader = dict(batch_size=2, sampler=dict(type="InfiniteSampler"), dataset=own)
val_dataloader, test_dataloader = (
    dict(batch_size=1, sampler=dict(type="DefaultSampler", shuffle=False), dataset=dataset)
    for dataset in [
        dict(**source, split="val", pipeline=[*load, pack]),
        dict(**source, split="test", pipeline=[*load, pack]),
    ]
)
train_cfg = dict(max_iters=4)
optim_wrapper = dict(optimizer=dict(lr=0.03))
default_hooks = dict(checkpoint=dict(interval=2))
custom_hooks = [dict(type="EMAHook", momentum=0.5)]
mixed_precision = False
log_level = "ERROR"
"""
SEGMENTOR = """
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(type="SegDataPreProcessor", mean=[128], std=[64], size_divisor=8),
    backbone=dict(type="mmmetallo.MAUNet", in_channels=3, channels=({width}, 8)),
    decode_head=dict(
        type="FCNHead", in_channels=8, channels=4, num_classes=9, dropout_ratio=0.3,
        num_convs=1, concat_input=False,
        loss_decode=dict(type="CrossEntropyLoss", loss_weight={weight}),
    ),
    test_cfg=dict(mode="whole"),
)
"""
DETECTOR = """
model = dict(
    type="SingleStageDetector",
    data_preprocessor=dict(type="DetDataPreprocessor", mean=[128] * 3, std=[64] * 3),
    backbone=dict(
        type="ResNet", depth=18, base_channels=4, stem_channels=4, num_stages=2,
        strides=(1, 2), dilations=(1, 1), out_indices=(1,),
    ),
    bbox_head=dict(
        type="FCOSHead", num_classes=80, in_channels=8, feat_channels=8, stacked_convs=1,
        strides=[8], regress_ranges=[(-1, 1e8)], norm_cfg=None, norm_on_bbox=True,
    ),
    test_cfg=dict(score_thr=0.9, max_per_img=1, min_bbox_size=0),
)
optim_wrapper = dict(optimizer=dict(lr=9), paramwise_cfg=dict(bias_lr_mult=2))
"""


class Bench:
    def __init__(self, folder, generated):
        self.folder = folder
        base = str(configs_dir() / "_base_")
        for kind in ("spmid", "mpmid"):
            shutil.copytree(generated / kind, folder / kind)
        masks = {"runtime": "segmentation", "folder": "SegmentationFolder", "pack": "PackSegInputs"}
        boxes = {"runtime": "detection", "folder": "DetectionFolder", "pack": "PackDetInputs"}
        self.write("masks", PROTOCOL.format(base=base, root=str(folder / "spmid"), **masks))
        self.write(
            "boxes",
            PROTOCOL.format(base=base, root=str(folder / "mpmid"), **boxes)
            + "model = dict(test_cfg=dict(score_thr=0.0, nms_pre=30))",
        )
        self.write("narrow", SEGMENTOR.format(width=4, weight=1))
        self.write("wide", SEGMENTOR.format(width=8, weight=1))
        self.write("diverging", SEGMENTOR.format(width=4, weight=1e39))
        self.write("fcos", DETECTOR)

    def write(self, name, text):
        (self.folder / f"{name}.py").write_text(text)

    def __call__(self, names, out, *options):
        configs = [str(self.folder / f"{name}.py") for name in names.split()]
        benchmark([*configs, "--out", str(out), *map(str, options)])


@pytest.fixture(scope="module")
def bench(tmp_path_factory, generated):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timing, "SECONDS", 0)
        yield Bench(tmp_path_factory.mktemp("bench"), generated)
