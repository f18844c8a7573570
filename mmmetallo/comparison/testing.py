"""Scoring a run's last weights, and keeping what it takes to pool folds."""

import copy
import dataclasses
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.config import Config, ConfigDict
from mmengine.device import get_device
from mmengine.evaluator import Evaluator
from mmengine.model import BaseModel, revert_sync_batchnorm
from mmengine.registry import MODELS
from mmengine.utils import import_modules_from_strings

from mmmetallo.comparison.store import Run
from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.deploy.inert_config import parse_config
from mmmetallo.engine import Runner
from mmmetallo.errors import InputError
from mmmetallo.evaluation import BoxDiceMetric, ClassDiceMetric, RoCMetric
from mmmetallo.files import atomic_path
from mmmetallo.measure.box_scores import BoxMatches


def build_model(cfg: Any) -> BaseModel:
    settings = copy.deepcopy(cfg["model"])  # a detector writes into its head's
    model = revert_sync_batchnorm(MODELS.build(settings)).to(get_device())
    return model.to(memory_format=torch.channels_last) if cfg.get("channels_last") else model


def load_model(weights: Path) -> tuple[BaseModel, dict[str, Any]]:
    checkpoint = read_checkpoint(weights)
    cfg = ConfigDict(parse_config(checkpoint["meta"]["cfg"]))
    import_modules_from_strings(cfg.custom_imports.imports)
    model = build_model(cfg)
    model.load_state_dict(checkpoint["state_dict"])
    return model.eval(), checkpoint["meta"]


def test(run: Run, cfg: Config) -> dict[str, Any]:
    """The run's result, in which a score that is not a number is None."""
    model, meta = load_model(run.weights)
    if not all(weights.isfinite().all() for weights in model.parameters()):
        raise InputError("The last step left weights that are not numbers.")
    result = {
        "steps": meta["iter"],
        "training_seconds": meta["training_seconds"],
        "hardware": meta["hardware"],
        "parameters": sum(weights.numel() for weights in model.parameters()),
    }
    evaluator = Evaluator(cfg.test_evaluator)
    for metric in evaluator.metrics:
        if isinstance(metric, BoxDiceMetric) and metric.score_threshold is None:
            metric.score_threshold = _validated_threshold(model, cfg)
    size = _predict(model, cfg.test_dataloader, evaluator)
    for metric in evaluator.metrics:
        if isinstance(metric, ClassDiceMetric):
            result["confusions"] = np.array(metric.results).tolist()
        elif isinstance(metric, RoCMetric):
            result["circularities"] = np.array(metric.results).tolist()
        elif isinstance(metric, BoxDiceMetric) and run.fold is not None:
            save_matches(run.matches, metric.results)
    scores = {key: float(value) for key, value in evaluator.evaluate(size).items()}
    return {"scores": {k: v if math.isfinite(v) else None for k, v in scores.items()}, **result}


def _validated_threshold(model: BaseModel, cfg: Config) -> float:
    evaluator = Evaluator(BoxDiceMetric())
    return evaluator.evaluate(_predict(model, cfg.val_dataloader, evaluator))["box/score_threshold"]


@torch.no_grad()
def _predict(model: BaseModel, loader_cfg: dict, evaluator: Evaluator) -> int:
    """Feed the evaluator, and return the number of images."""
    loader = Runner.build_dataloader(loader_cfg, seed=0)
    evaluator.dataset_meta = loader.dataset.metainfo
    for batch in loader:
        evaluator.process(model.test_step(batch), batch)
    return len(loader.dataset)


def save_matches(path: Path, images: list[BoxMatches]) -> None:
    names = [field.name for field in dataclasses.fields(BoxMatches)]
    arrays: Any = {name: np.concatenate([getattr(each, name) for each in images]) for name in names}
    with atomic_path(path) as partial:
        np.savez_compressed(partial, **arrays)
