"""Rebuilding a trained network from a run's folder or a checkpoint."""

import copy
import importlib
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mmengine.registry
from mmengine.config import Config, ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, TASK_UTILS, DefaultScope, Registry
from torch import nn
from torch.nn.modules.utils import consume_prefix_in_state_dict_if_present

import mmmetallo.registry
from mmmetallo.compat.checkpoints import last_checkpoint, read_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.recipes import Recipe, recipe_of
from mmmetallo.trained.inert_config import check_inert, for_inference, parse_config

NO_CAP = 1_000_000
PROPOSALS = 2000  # a tile, for two-stage detectors, whose time grows with this


@dataclass
class Trained:
    checkpoint: Path
    config: dict[str, Any]
    model: Any
    recipe: Recipe
    classes: tuple[str, ...]  # as its head lists them


def load_trained(path: Path, trusted_config: Path | None = None) -> Trained:
    """The run's own config is read as data. Only `trusted_config` is executed."""
    checkpoint = _find_checkpoint(path) if path.is_dir() else path
    saved = read_checkpoint(checkpoint)
    meta = saved.get("meta", {})
    config = Config.fromfile(trusted_config).to_dict() if trusted_config else None
    try:
        config = config or parse_config(_config_text(path, meta))
        recipe = recipe_of(config["model"])
        for package in (recipe.scope, "mmmetallo"):
            importlib.import_module(f"{package}.models")
        model_config = for_inference(config["model"])
        if not trusted_config:
            check_inert(model_config, _names(MODELS) | _names(TASK_UTILS))
    except (KeyError, ValueError) as error:
        cause = "it defines no model" if isinstance(error, KeyError) else error
        raise InputError(
            f"The config of {path} is refused: {cause}. If you trust it, run "
            "`mmmetallo export` with `--config FILE`, and use the exported model."
        ) from error

    _lift_caps(model_config.get("test_cfg") or {})
    try:
        with DefaultScope.overwrite_default_scope(recipe.scope), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the hosts' advice is about training
            model = build_model(model_config)
    except Exception as error:  # the hosts' constructors assert and raise as they please
        raise InputError(f"{checkpoint} does not fit its config: {error}") from error
    load_weights(model, saved, checkpoint)
    classes = meta.get("dataset_meta", {}).get("classes")
    if not classes:
        raise InputError(f"{checkpoint} names no classes. Use a checkpoint as training wrote it.")
    return Trained(checkpoint, config, model.eval().requires_grad_(False), recipe, tuple(classes))


def read_run_config(path: Path) -> Config:
    """A whole config as data, to train on with. A run's folder may come from anyone."""
    try:
        config = parse_config(path.read_text(encoding="utf-8"))
        scope = recipe_of(config["model"]).scope
        importlib.import_module(f"{scope}.utils").register_all_modules(init_default_scope=False)
        for own in vars(mmmetallo.registry).values():
            if isinstance(own, Registry):
                own.import_from_location()
        roots = (each for each in vars(mmengine.registry).values() if isinstance(each, Registry))
        registered = set().union(*map(_names, roots))
        check_inert(config, registered, plain_words=False)
        check_inert(for_inference(config["model"]), registered)
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{path} is refused: {error}. If you trust it, finish the run with "
            f"`tools/train.py {path} --resume`, and then use `mmmetallo export`."
        ) from error
    return Config(config)


def build_model(settings: dict) -> nn.Module:
    copied = ConfigDict(copy.deepcopy(settings))  # a detector writes into its head's
    return revert_sync_batchnorm(MODELS.build(copied))


def load_weights(model: nn.Module, checkpoint: dict, name: Path | str) -> None:
    """Refuse a checkpoint that would leave any weight random, or not a number."""
    weights = checkpoint.get("state_dict", checkpoint)
    consume_prefix_in_state_dict_if_present(weights, "module.")
    try:
        missing = model.load_state_dict(weights, strict=False).missing_keys
    except RuntimeError as error:
        raise InputError(f"{name} does not fit its config: {error}") from error
    if missing:
        raise InputError(f"{name} lacks {missing[0]}. Give the config it was trained with.")
    if not all(each.isfinite().all() for each in model.parameters()):
        raise InputError(f"{name} holds weights that are not numbers. Use an earlier one.")


def _find_checkpoint(folder: Path) -> Path:
    """The best checkpoint if training kept one, else the last, else the newest."""
    saved = sorted(folder.glob("[!.]*.pth"), key=lambda path: path.stat().st_mtime)
    if not saved:
        raise InputError(f"{folder} has no model.onnx and no checkpoint. Name a run's folder.")
    last = last_checkpoint(folder)
    return max(reversed(saved), key=lambda path: (path.name.startswith("best_"), path == last))


def _config_text(path: Path, meta: dict) -> str:
    """A run's dumped config, which its owner may have edited, else the checkpoint's copy."""
    dumped = list(path.glob("[!.]*.py")) if path.is_dir() else []
    return dumped[0].read_text(encoding="utf-8") if len(dumped) == 1 else str(meta.get("cfg", ""))


def _names(registry: Registry) -> set[str]:
    return set(registry.module_dict).union(*map(_names, registry.children.values()))


def _lift_caps(test_cfg: dict) -> None:
    """Stock detectors keep 100 boxes an image, and a micrograph may hold thousands of grains."""
    if "rpn" in test_cfg:
        test_cfg["rpn"].update(nms_pre=PROPOSALS, max_per_img=PROPOSALS)
        test_cfg["rcnn"].update(max_per_img=NO_CAP)
    elif "nms" in test_cfg:  # detectors without NMS have a fixed number of queries instead
        test_cfg.update(nms_pre=NO_CAP, max_per_img=NO_CAP)
