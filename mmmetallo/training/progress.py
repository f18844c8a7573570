"""Running a config with a progress bar in place of mmengine's log, which goes to its file."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from typing import Any

from mmengine.config import Config
from mmengine.hooks import Hook
from tqdm import tqdm

from mmmetallo.engine import Runner

BAR = "Training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
HEADLINES = ("seg/mIoU", "box/AP50")


class History(Hook):
    """Keeps the loss and the validation scores, and shows them."""

    def __init__(self, bar: tqdm) -> None:
        self.bar = bar
        self.losses: list[float] = []
        self.validations: dict[int, dict[str, float]] = {}
        self.latest = ""

    def after_train_iter(self, runner: Runner, *args: Any, outputs: dict, **kwargs: Any) -> None:
        self.losses.append(outputs["loss"].item())
        recent = self.losses[-20:]
        self.bar.set_postfix_str(
            f"loss {sum(recent) / len(recent):.3f}{self.latest}", refresh=False
        )
        self.bar.update(max(min((runner.iter + 1) / runner.max_iters, 1) - self.bar.n, 0))

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        self.validations[runner.iter] = metrics
        self.latest = "".join(
            f", {key[4:]} {metrics[key]:.3f}" for key in HEADLINES if key in metrics
        )


def run_quietly(cfg: Config) -> History:
    interval = 0.5 if sys.stderr.isatty() else 30
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        runner = Runner.from_cfg(cfg)
        with tqdm(total=1, bar_format=BAR, mininterval=interval, miniters=0, smoothing=0) as bar:
            history = History(bar)
            runner.register_hook(history)
            runner.train()
    return history
