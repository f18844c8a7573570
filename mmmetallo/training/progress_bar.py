"""Running a config with a progress bar in place of mmengine's log, which goes to its file."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

import numpy as np
from mmengine.config import Config
from mmengine.hooks import Hook
from tqdm import tqdm

from mmmetallo.training.runner import Runner

BAR = "Training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class History(NamedTuple):
    losses: np.ndarray  # of each step
    validations: dict[int, dict[str, float]]  # by step


class Progress(Hook):
    """Shows the loss and the scores. It keeps these in the message hub, so a resume has them."""

    def __init__(self, bar: tqdm, headline: str) -> None:
        self.bar, self.headline = bar, headline
        self.latest = ""

    def after_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        loss = runner.message_hub.get_scalar("train/loss").mean(20)
        self.bar.set_postfix_str(f"loss {loss:.3f}{self.latest}", refresh=False)
        self.bar.update(max(min((runner.iter + 1) / runner.max_iters, 1) - self.bar.n, 0))

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        validations = {**_history(runner).validations, runner.iter: metrics}
        runner.message_hub.update_info("validations", validations)
        if self.headline in metrics:
            self.latest = f", {self.headline.partition('/')[2]} {metrics[self.headline]:.3f}"


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def quiet_runner(cfg: Config, headline: str = "") -> Iterator[Runner]:
    interval = 0.5 if sys.stderr.isatty() else 30
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        runner: Any = Runner.from_cfg(cfg)
        with tqdm(total=1, bar_format=BAR, mininterval=interval, miniters=0, smoothing=0) as bar:
            runner.register_hook(Progress(bar, headline))
            yield runner


def run_quietly(cfg: Config, headline: str) -> History:
    with quiet_runner(cfg, headline) as runner:
        runner.train()
        if runner.val_loop and runner.iter not in _history(runner).validations:
            runner.val()  # it was resumed from its very last step
    return _history(runner)


def _history(runner: Runner) -> History:
    hub = runner.message_hub
    return History(hub.get_scalar("train/loss").data[0], hub.get_info("validations", {}))
