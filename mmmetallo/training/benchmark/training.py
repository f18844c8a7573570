"""Training one run, from its start or from its last checkpoint."""

import copy
import random
import time
import uuid
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from mmengine.hooks import Hook

from mmmetallo.files import atomic_path
from mmmetallo.training.benchmark.hardware import hardware
from mmmetallo.training.benchmark.store import Trial
from mmmetallo.training.progress_bar import quiet_runner
from mmmetallo.training.runner import Runner

CHECKPOINT_INTERVAL = 250  # steps, unless the protocol has its own


class SameDataHook(Hook):
    """Keeps the random numbers of the data apart from those of the model.

    The data draws between steps, from generators that a model never touches. A step draws from
    generators seeded with its number, so a resumed run repeats an uninterrupted one.
    """

    def before_train_epoch(self, runner: Runner) -> None:
        _seed(runner.seed, 0, runner.epoch)

    def before_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        self.of_data = random.getstate(), np.random.get_state(), torch.get_rng_state()
        _seed(runner.seed, 1, runner.iter)

    def after_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        random.setstate(self.of_data[0])
        np.random.set_state(self.of_data[1])
        torch.set_rng_state(self.of_data[2])


class StopwatchHook(Hook):
    """Wall time from the first step to the last. Checkpoints carry it over an interruption."""

    began: float | None = None

    def before_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        if self.began is None:
            self.began = time.monotonic() - runner.message_hub.get_info("training_seconds", 0.0)

    def after_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        runner.message_hub.update_info("training_seconds", time.monotonic() - (self.began or 0))


def train(trial: Trial, cfg: Config) -> None:
    """Leave `run.weights` and no other checkpoint."""
    if not trial.weights.exists():
        with quiet_runner(_for_training(trial, cfg)) as runner:
            for hook in (SameDataHook(), StopwatchHook()):
                runner.register_hook(hook, priority="HIGHEST")
            runner.train()
            _save_weights(trial, runner)
    for path in (*trial.checkpoints(), trial.folder / "last_checkpoint"):
        path.unlink(missing_ok=True)


def _for_training(trial: Trial, cfg: Config) -> Config:
    cfg = Config(copy.deepcopy(cfg.to_dict()), cfg_text="\n", filename="config.py")
    cfg.work_dir, cfg.launcher = str(trial.folder), "none"
    cfg.randomness = {**cfg.get("randomness", {}), "seed": trial.seed}
    cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = None
    cfg.test_cfg = {"type": "TestLoop"}
    # mmengine keeps logs and progress by name for as long as the process lives.
    cfg.experiment_name = uuid.uuid4().hex

    hooks = cfg.get("default_hooks") or {}
    given = hooks.get("checkpoint") or {"by_epoch": False, "interval": CHECKPOINT_INTERVAL}
    when = {key: given[key] for key in ("by_epoch", "interval") if key in given}
    checkpoint = {"type": "CheckpointHook", **when, "max_keep_ckpts": 1, "save_last": False}
    cfg.default_hooks = {**hooks, "checkpoint": checkpoint}
    cfg.resume = bool(trial.checkpoints())
    if cfg.resume:
        cfg.load_from = str(trial.checkpoints()[-1])
    return cfg


def _save_weights(trial: Trial, runner: Runner) -> None:
    meta = {
        "cfg": (trial.folder / "config.py").read_text(encoding="utf-8"),
        "dataset_meta": runner.train_dataloader.dataset.metainfo,
        "iter": runner.iter,
        "training_seconds": runner.message_hub.get_info("training_seconds"),
        "hardware": hardware(),
    }
    checkpoint = {"state_dict": runner.model.state_dict(), "meta": meta}
    runner.call_hook("before_save_checkpoint", checkpoint=checkpoint)  # EMA swaps its weights in
    with atomic_path(trial.weights) as partial:
        torch.save({key: checkpoint[key] for key in ("state_dict", "meta")}, partial)


def _seed(*numbers: int) -> None:
    seed = int(np.random.SeedSequence(numbers).generate_state(1)[0])
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
