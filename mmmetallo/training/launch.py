"""What tools/train.py and tools/test.py do, for configs of either toolbox."""

import argparse
import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from mmengine.config import Config, DictAction
from mmengine.model import is_model_wrapper
from mmengine.runner import CheckpointLoader

from mmmetallo.errors import InputError
from mmmetallo.trained.loading import load_weights
from mmmetallo.training.configs import move_data_root
from mmmetallo.training.fitting import fit_to_data
from mmmetallo.training.runner.checkpoints import refuse_earlier_run
from mmmetallo.training.runner.runner import Runner
from mmmetallo.training.testing import validate_thresholds


def train(argv: Sequence[str] | None = None) -> None:
    parser = _runner_parser("Train a segmentor or a detector.")
    parser.add_argument(
        "--resume",
        nargs="?",
        const=True,
        metavar="CHECKPOINT",
        help="go on from this checkpoint, or from the work directory's latest",
    )
    args = parser.parse_args(argv)
    cfg = _load_for_runner(args)
    if args.amp:
        cfg.mixed_precision = True
    if args.resume:
        cfg.resume = True
        cfg.load_from = None if args.resume in (True, "auto") else args.resume
    if not cfg.get("resume"):
        refuse_earlier_run(cfg.work_dir)  # before a Runner replaces its config
    fit_to_data(cfg)
    _refuse_other_counts(cfg, args.cfg_options or {})
    Runner.from_cfg(cfg).train()


def test(argv: Sequence[str] | None = None) -> dict:
    parser = _runner_parser("Score a checkpoint on a config's test set.")
    parser.add_argument("checkpoint")
    parser.add_argument("--show-dir", type=Path, help="draw labels and predictions into it")
    args = parser.parse_args(argv)
    cfg = _load_for_runner(args)
    cfg.load_from, cfg.resume = args.checkpoint, False
    # A folder of its own, or this config would replace the one that the run was trained with.
    cfg.work_dir = str(Path(cfg.work_dir, "test"))
    if args.amp:
        cfg.test_cfg.update(type=cfg.test_cfg.get("type", "TestLoop"), fp16=True)
    if args.show_dir:
        _draw_into(cfg, str(args.show_dir.resolve()))
    checkpoint = CheckpointLoader.load_checkpoint(args.checkpoint, "cpu")
    fit_to_data(cfg, checkpoint.get("meta", {}).get("dataset_meta", {}).get("classes"))
    _refuse_other_counts(cfg, args.cfg_options or {})
    runner = Runner.from_cfg(cfg)
    # mmengine would only log weights that do not fit, and score random ones in their place.
    model = runner.model.module if is_model_wrapper(runner.model) else runner.model
    load_weights(model, checkpoint, args.checkpoint)
    validate_thresholds(runner.test_evaluator, model, cfg.get("val_dataloader"))
    return runner.test()


def _draw_into(cfg: Config, folder: str) -> None:
    if cfg.default_scope == "mmdet":
        hook = {"type": "DetVisualizationHook", "test_out_dir": folder}
    else:
        hook = {"type": "SegVisualizationHook"}
        cfg.visualizer.save_dir = folder
    cfg.default_hooks.visualization = {**hook, "draw": True, "interval": 1}


def _refuse_other_counts(cfg: Config, options: dict) -> None:
    for key in (key for key in options if key.endswith(".num_classes")):
        steps = (int(step) if step.isdigit() else step for step in key.split("."))
        if (count := reduce(lambda part, step: part[step], steps, cfg)) != options[key]:
            raise InputError(
                f"{key}={options[key]} does not fit the data, which gives {count}. Leave it out."
            )


def config_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("config")
    parser.add_argument("--data-root", help="a labelled folder, in place of the config's")
    parser.add_argument("--cfg-options", nargs="+", action=DictAction, metavar="KEY=VALUE")
    return parser


def load_config(args: argparse.Namespace) -> Config:
    cfg = Config.fromfile(args.config)
    options = dict(args.cfg_options or {})
    if data_root := options.pop("data_root", args.data_root):
        move_data_root(cfg, str(data_root))
    cfg.merge_from_dict(options)
    return cfg


def _runner_parser(description: str) -> argparse.ArgumentParser:
    parser = config_parser(description)
    parser.add_argument("--work-dir", help="for logs and checkpoints (default: work_dirs/CONFIG)")
    parser.add_argument("--amp", action="store_true", help="use mixed precision")
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local_rank", "--local-rank", default="0", help=argparse.SUPPRESS)
    return parser


def _load_for_runner(args: argparse.Namespace) -> Config:
    os.environ.setdefault("LOCAL_RANK", args.local_rank)
    cfg = load_config(args)
    cfg.launcher = args.launcher
    cfg.work_dir = args.work_dir or cfg.get("work_dir") or f"work_dirs/{Path(args.config).stem}"
    return cfg
