"""Scoring a trial's last weights, and keeping what it takes to pool folds."""

import math
from pathlib import Path
from typing import Any

from mmengine.config import Config, ConfigDict
from mmengine.evaluator import Evaluator
from mmengine.utils import import_modules_from_strings
from torch import nn

from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.compat.devices import choose_device
from mmmetallo.recipes import recipe_of
from mmmetallo.trained.inert_config import parse_config
from mmmetallo.trained.loading import build_model, load_weights
from mmmetallo.training.benchmark.store import Trial
from mmmetallo.training.flops import count_flops
from mmmetallo.training.runner.precision import lay_out
from mmmetallo.training.testing import feed, first_batch, validate_thresholds


def build_on_device(cfg: Any) -> Any:
    return lay_out(build_model(cfg["model"]).to(choose_device()), cfg)


def restore(weights: Path) -> tuple[nn.Module, dict[str, Any]]:
    checkpoint = read_checkpoint(weights)
    cfg = ConfigDict(parse_config(checkpoint["meta"]["cfg"]))
    import_modules_from_strings(cfg.custom_imports.imports)
    model = build_on_device(cfg)
    load_weights(model, checkpoint, weights)
    return model.eval(), checkpoint["meta"]


def test(trial: Trial, cfg: Config) -> dict[str, Any]:
    """The trial's result, in which a score that is not a number is None."""
    model, meta = restore(trial.weights)
    recipe, evaluator = recipe_of(cfg.model), Evaluator(cfg.test_evaluator)
    validate_thresholds(evaluator, model, cfg.get("val_dataloader"))
    size = feed(evaluator, model, cfg.test_dataloader)
    records = {type(metric).__name__: metric.results for metric in evaluator.metrics}
    kept = recipe.keep(records, trial.folder)
    scores = {key: float(value) for key, value in evaluator.evaluate(size).items()}
    return {
        "recipe": recipe.name,
        "scores": {key: value if math.isfinite(value) else None for key, value in scores.items()},
        "steps": meta["iter"],
        "training_seconds": meta["training_seconds"],
        "hardware": meta["hardware"],
        "parameters": sum(weights.numel() for weights in model.parameters()),
        "flops": count_flops(model, first_batch(cfg.test_dataloader)),
        **kept,
    }
