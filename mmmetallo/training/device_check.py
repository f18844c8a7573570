"""What tools/check_device.py does: trying every config on this machine's GPU, or else its CPU."""

import argparse
import math
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from mmengine.config import Config

from mmmetallo.analysis import analyze
from mmmetallo.compat import configs_dir
from mmmetallo.compat.devices import choose_device
from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.imaging import find_images
from mmmetallo.recipes import recipe_of
from mmmetallo.synth import write_dataset
from mmmetallo.training.benchmark.hardware import hardware
from mmmetallo.training.benchmark.timing import seconds_for
from mmmetallo.training.configs import move_data_root
from mmmetallo.training.progress_bar import quiet_runner
from mmmetallo.training.testing import first_batch

GENERATED = {"masks": "spmid", "boxes": "mpmid", "instances": "particles"}  # by kind of result
WARM_UP = 2  # steps
TITLES = "Config", "Step (ms)", "Inference (ms)", "`analyze` in torch (s)", "Exported (s)"


def check_device(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description="Train, test, export and analyse with each config, on generated images."
    )
    parser.add_argument("configs", type=Path, nargs="*", help="default: all that ship")
    parser.add_argument("--steps", type=int, default=10, help="to time (default: 10)")
    args = parser.parse_args(argv)
    shipped = [path for path in configs_dir().glob("[!_]*/*.py") if "benchmarks" not in path.parts]
    print(f"{hardware()}. ONNX Runtime has {', '.join(onnxruntime.get_available_providers())}.\n")
    print(f"| {' | '.join(TITLES)} |\n|---{'|--:' * (len(TITLES) - 1)}|", flush=True)
    failed = []
    for path in args.configs or sorted(shipped):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                cells = _check(path, Path(scratch), max(args.steps, 1))
            except Exception as error:  # the other configs still deserve their turn
                traceback.print_exc()
                cells = [f"FAILED: {type(error).__name__}"]
                failed.append(path.stem)
        print(f"| {path.stem} | {' | '.join(cells)} |", flush=True)
    if failed:
        raise InputError(f"These configs failed on {choose_device()}: {', '.join(failed)}.")


def _check(path: Path, scratch: Path, steps: int) -> list[str]:
    cfg = Config.fromfile(path)
    recipe, data, run = recipe_of(cfg.model), scratch / "data", scratch / "run"
    write_dataset(GENERATED[recipe.task.kind], data, count=8, size=256)
    move_data_root(cfg, str(data))
    _shorten(cfg, WARM_UP + steps)
    cfg.work_dir = str(run)
    with quiet_runner(cfg) as runner:
        runner.train()
        step = np.median(runner.message_hub.get_scalar("train/time").data[0][WARM_UP:])
        batch = first_batch(runner.cfg.test_dataloader)
        with torch.no_grad():
            inference = min(seconds_for(runner.model.eval(), batch) for _ in range(WARM_UP + 1))
    images = [path for path in find_images([data]) if path.parent.name in ("images", "test")][:1]
    in_torch = _seconds(partial(analyze, images, model=run))
    exported = math.nan
    if recipe.is_exportable(runner.model):
        export(run, run / "model.onnx")
        exported = _seconds(partial(analyze, images, model=run))
    times = 1000 * step, 1000 * inference, in_torch, exported
    return ["" if math.isnan(each) else f"{each:.1f}" for each in times]


def _shorten(cfg: Config, steps: int) -> None:
    """In mixed precision and with no download, as these steps only have to run."""
    cfg.mixed_precision, cfg.param_scheduler = True, None
    cfg.model.backbone.init_cfg = None
    cfg.optim_wrapper.optimizer.lr = 1e-5
    cfg.train_cfg = {"type": "IterBasedTrainLoop", "max_iters": steps, "val_interval": steps}
    cfg.train_dataloader.update(sampler={"type": "InfiniteSampler"}, num_workers=0)
    checkpoint = {"type": "CheckpointHook", "by_epoch": False, "save_optimizer": False}
    cfg.default_hooks = {"checkpoint": checkpoint}
    cfg.log_processor = {"by_epoch": False}


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began
