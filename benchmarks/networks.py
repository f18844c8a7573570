"""The paper's two networks through our Runner, beside their peers through mmengine's.

Each side runs in a process of its own, as our Runner also tunes the allocator. SASAPD's peer
is the same model with mmcv's compiled DCN, which exists only on an older torch.
"""

import tempfile
from functools import partial

import mmengine.runner
import torch
from assignment import random_boxes
from mmdet.structures import DetDataSample
from mmengine import Config
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from timing import Options, apart, best_seconds, compare

from mmmetallo.compat import configs_dir
from mmmetallo.training.runner import Runner

BATCH = 4
WARM_UP_SIDE = 96  # the least that mmcv's DCN takes
MAUNET, SASAPD = "maunet/maunet_spmid.py", "sasapd/sasapd_x101_mpmid.py"
# mmseg's unet-s5-d16_fcn at MAUNet's width, without its auxiliary head.
STOCK_UNET = {
    "model.backbone": {"_delete_": True, "type": "UNet", "base_channels": 32},
    "model.decode_head": {
        "_delete_": True,
        "type": "FCNHead",
        "in_channels": 32,
        "in_index": 4,
        "channels": 32,
        "num_convs": 1,
        "concat_input": False,
        "num_classes": 2,
        "norm_cfg": {"type": "BN"},
    },
}


def random_batch(scope: str, images: int, side: int) -> dict:
    metainfo = dict.fromkeys(["img_shape", "ori_shape"], (side, side)) | {"scale_factor": (1, 1)}

    def labels() -> DetDataSample | SegDataSample:
        if scope == "mmdet":
            return DetDataSample(metainfo=metainfo, gt_instances=random_boxes(10, side))
        mask = PixelData(data=torch.randint(2, (1, side, side)))
        return SegDataSample(metainfo=metainfo, gt_sem_seg=mask)

    inputs = torch.randint(256, (images, 3, side, side), dtype=torch.uint8)
    return {"inputs": list(inputs), "data_samples": [labels() for _ in inputs]}


def network_seconds(
    config: str, changes: dict, stock_runner: bool, train_side: int, test_sides: list[int]
) -> list[float]:
    """A training step with its optimiser, then inference on one image of each side."""
    cfg = Config.fromfile(configs_dir() / config)
    cfg.merge_from_dict({"model.backbone.init_cfg": None} | changes)
    optim_wrapper, batch_of = cfg.pop("optim_wrapper"), partial(random_batch, cfg.default_scope)
    for key in [key for key in cfg if key.startswith(("train_", "val_", "test_", "param_"))]:
        cfg.pop(key)
    with tempfile.TemporaryDirectory() as scratch:
        cfg.update(work_dir=scratch, log_level="ERROR")
        runner = (mmengine.runner.Runner if stock_runner else Runner).from_cfg(cfg)
        model, optimiser = runner.model, runner.build_optim_wrapper(optim_wrapper)
        model.init_weights()
        model.eval()
        with torch.no_grad():
            model.test_step(batch_of(1, WARM_UP_SIDE))
            batches = [batch_of(1, side) for side in test_sides]
            testing = [best_seconds(partial(model.test_step, batch), 2) for batch in batches]
        model.train()
        step = partial(model.train_step, batch_of(BATCH, train_side), optimiser)
        step()  # the first at a size also pays for its memory
        return [best_seconds(step, 6), *testing]


def maunet_step(options: Options) -> None:
    side = 64 if options.small else 256
    (ours,), (stock,), (alike,) = (
        apart(network_seconds, MAUNET, changes, stock_runner, side, [])
        for changes, stock_runner in [({}, False), (STOCK_UNET, True), (STOCK_UNET, False)]
    )
    compare(f"MAUNet's training step, batch {BATCH}, {side} px", ours, stock, "Stock U-Net")
    compare("The same, with the peer in our Runner too", ours, alike, "Stock U-Net")


def sasapd(options: Options) -> None:
    train_side, *test_sides = (96, 96, 128) if options.small else (224, 224, 800)
    seconds = partial(apart, network_seconds, SASAPD)
    ours = seconds({}, False, train_side, test_sides)
    on_peer_stack = partial(seconds, python=options.peer_python)
    ours_there = on_peer_stack({}, False, train_side, test_sides)
    peer = on_peer_stack({"model.backbone.dcn.type": "DCN"}, True, train_side, test_sides)
    works = [f"SASAPD X-101-DCN, training step, batch {BATCH}, {train_side} px"]
    works += [f"SASAPD X-101-DCN, inference, {side} px" for side in test_sides]
    for index, work in enumerate(works):
        compare(work, ours[index], peer[index], "Compiled mmcv")
        compare("The same, ours on the peer's torch", ours_there[index], peer[index], "The same")
