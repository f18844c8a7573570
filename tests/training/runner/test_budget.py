import math
from types import SimpleNamespace

import pytest
import torch
from mmengine.hooks import Hook
from mmengine.model import BaseModel

from mmmetallo.training.runner import Runner, budget


class Clocked(BaseModel):
    """Its first ten steps take a second each, the later ones two."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.now = 1000.0

    def forward(self, inputs, mode):
        self.now += 1 if self.now < 1010 else 2
        return {"loss": self.weight.square().sum()}


class Rates(Hook):
    def __init__(self):
        self.rates = []

    def before_train_iter(self, runner, **_):
        self.rates.append(runner.optim_wrapper.get_lr()["lr"][0])


def train(folder, monkeypatch, resume=None, **loop):
    model, rates = Clocked(), Rates()
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: model.now))
    sampler = {"type": "InfiniteSampler"}
    Runner(
        model,
        str(folder),
        train_dataloader={"dataset": [{"inputs": 0}], "sampler": sampler},
        train_cfg={"type": "mmmetallo.TimedTrainLoop", **loop},
        optim_wrapper={"optimizer": {"type": "SGD", "lr": 1.0}},
        param_scheduler={"type": "mmmetallo.CosineByProgress"},
        default_hooks={"checkpoint": {"type": "CheckpointHook", "by_epoch": False, "interval": 10}},
        custom_hooks=[rates],
        load_from=resume,
        resume=bool(resume),
    ).train()
    return rates.rates


def test_the_rate_anneals_within_the_time_although_the_machine_slows(tmp_path, monkeypatch):
    rates = train(tmp_path, monkeypatch, seconds=50, max_iters=1000)
    assert len(rates) == pytest.approx(10 + 40 / 2, abs=1)
    assert max(rates) > 0.95
    assert rates[-1] < 0.03
    assert (tmp_path / f"iter_{len(rates)}.pth").exists()

    resumed = train(
        tmp_path, monkeypatch, str(tmp_path / "iter_20.pth"), seconds=50, max_iters=1000
    )
    assert len(resumed) == pytest.approx(10 + 12 / 2, abs=1)  # 28 s were spent


def test_the_step_limit_comes_first_on_a_fast_machine(tmp_path, monkeypatch):
    rates = train(tmp_path, monkeypatch, seconds=1e6, max_iters=10)
    assert rates[2:] == pytest.approx([(1 + math.cos(math.pi * k / 10)) / 2 for k in range(1, 9)])
