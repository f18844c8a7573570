"""Rebuilding a trained network from a run's folder or a checkpoint."""

import importlib
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmengine.config import Config, ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, TASK_UTILS, DefaultScope, Registry
from torch import nn

from mmmetallo.compat.checkpoints import last_checkpoint, read_checkpoint
from mmmetallo.deploy.inert_config import check_inert, for_inference, parse_config
from mmmetallo.errors import InputError

NO_CAP = 1_000_000
PROPOSALS = 2000  # a tile, for two-stage detectors, whose time grows with this


@dataclass
class Run:
    checkpoint: Path
    config: dict[str, Any]
    model: nn.Module
    classes: tuple[str, ...]  # for a segmentor, the background first

    @property
    def is_segmentor(self) -> bool:
        return hasattr(self.model, "decode_head")


def load_run(path: Path, trusted_config: Path | None = None) -> Run:
    """The run's own config is read as data. Only `trusted_config` is executed."""
    checkpoint = _find_checkpoint(path) if path.is_dir() else path
    saved = read_checkpoint(checkpoint)
    meta = saved.get("meta", {})
    config = Config.fromfile(trusted_config).to_dict() if trusted_config else None
    try:
        config = config or parse_config(_config_text(path, meta))
        scope = _import_host(config["model"])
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
        with DefaultScope.overwrite_default_scope(scope), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the hosts' advice is about training
            model = revert_sync_batchnorm(MODELS.build(ConfigDict(model_config)))
        missing = model.load_state_dict(saved.get("state_dict", saved), strict=False).missing_keys
    except Exception as error:  # the hosts' constructors assert and raise as they please
        raise InputError(f"{checkpoint} does not fit its config: {error}") from error
    if missing:
        raise InputError(f"{checkpoint} lacks {missing[0]}. Give the config it was trained with.")
    if not all(weights.isfinite().all() for weights in model.parameters()):
        raise InputError(f"{checkpoint} holds weights that are not numbers. Use an earlier one.")
    classes = meta.get("dataset_meta", {}).get("classes")
    if not classes:
        raise InputError(f"{checkpoint} names no classes. Use a checkpoint as training wrote it.")
    return Run(checkpoint, config, model.eval().requires_grad_(False), tuple(classes))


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


def _import_host(model: dict) -> str:
    scope = "mmseg" if "decode_head" in model else "mmdet"
    importlib.import_module(f"{scope}.models")
    importlib.import_module("mmmetallo.models")
    return scope


def _names(registry: Registry) -> set[str]:
    return set(registry.module_dict).union(*map(_names, registry.children.values()))


def _lift_caps(test_cfg: dict) -> None:
    """Stock detectors keep 100 boxes an image, and a micrograph may hold thousands of grains."""
    if "rpn" in test_cfg:
        test_cfg["rpn"].update(nms_pre=PROPOSALS, max_per_img=PROPOSALS)
        test_cfg["rcnn"].update(max_per_img=NO_CAP)
    elif "nms" in test_cfg:  # detectors without NMS have a fixed number of queries instead
        test_cfg.update(nms_pre=NO_CAP, max_per_img=NO_CAP)
