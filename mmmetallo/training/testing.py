"""Feeding a trained model's predictions to an evaluator, for tools/test.py and the benchmark."""

import torch
from mmengine.evaluator import Evaluator
from torch import nn

from mmmetallo.errors import InputError
from mmmetallo.evaluation.metrics import BoxDiceMetric
from mmmetallo.training.runner import Runner


@torch.no_grad()
def feed(evaluator: Evaluator, model: nn.Module, loader_cfg: dict) -> int:
    """Return the number of images."""
    loader = Runner.build_dataloader(loader_cfg, seed=0)
    evaluator.dataset_meta = loader.dataset.metainfo
    for batch in loader:
        evaluator.process(model.eval().test_step(batch), batch)  # type: ignore[operator]
    return len(loader.dataset)


def first_batch(loader: dict) -> dict:
    in_process = {**loader, "num_workers": 0, "persistent_workers": False, "prefetch_factor": None}
    return next(iter(Runner.build_dataloader(in_process, seed=0)))


def lacking_threshold(evaluator: Evaluator) -> list[BoxDiceMetric]:
    return [
        metric
        for metric in evaluator.metrics
        if isinstance(metric, BoxDiceMetric) and metric.score_threshold is None
    ]


def validate_thresholds(evaluator: Evaluator, model: nn.Module, val_loader: dict | None) -> None:
    """Choosing a score threshold on the test set would flatter the scores."""
    for metric in lacking_threshold(evaluator):
        if not val_loader:
            raise InputError("Give BoxDiceMetric a score_threshold, or add a val_dataloader.")
        search = Evaluator(BoxDiceMetric())
        scores = search.evaluate(feed(search, model, val_loader))
        metric.score_threshold = scores["box/score_threshold"]
