"""Stopping a run that has diverged, before it replaces a good checkpoint."""

import math
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner

from mmmetallo.errors import InputError

PATIENCE = 10  # mixed precision overflows now and then, and skips that step
ADVICE = (
    "Earlier checkpoints are kept. Start a new run with a lower rate: "
    "--cfg-options optim_wrapper.optimizer.lr=RATE"
)


class DivergenceHook(Hook):
    priority = "ABOVE_NORMAL"

    def __init__(self) -> None:
        self.bad_steps = 0

    def after_train_iter(self, runner: Runner, *args: Any, outputs: dict, **kwargs: Any) -> None:
        self.bad_steps = 0 if math.isfinite(outputs["loss"].item()) else self.bad_steps + 1
        if self.bad_steps >= (PATIENCE if hasattr(runner.optim_wrapper, "loss_scaler") else 1):
            raise InputError(f"The loss is not a number at iteration {runner.iter + 1}. {ADVICE}")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        """A bad gradient spoils the weights a step before the loss shows it."""
        for name, weights in runner.model.named_parameters():
            if not weights.isfinite().all():
                raise InputError(f"A weight in {name} is not a number any more. {ADVICE}")
