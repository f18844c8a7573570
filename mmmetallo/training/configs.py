"""Changes that reach into every part of a config."""

from pathlib import Path
from typing import Any

from mmengine.config import Config

from mmmetallo.errors import InputError

STAGES = ("train", "val", "test")


def set_everywhere(part: Any, key: str, value: Any) -> None:
    if isinstance(part, dict):
        if key in part:
            part[key] = value
        part = list(part.values())
    if isinstance(part, list | tuple):
        for item in part:
            set_everywhere(item, key, value)


def move_data_root(cfg: Config, new: str) -> None:
    """Change `data_root` and also the paths that the config built from it."""
    if "data_root" not in cfg:
        raise InputError("The config has no top-level data_root for --data-root to replace.")
    old = Path(cfg.data_root)

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [moved(item) for item in value]
        if isinstance(value, str) and Path(value).is_relative_to(old):
            return str(new / Path(value).relative_to(old))
        return value

    for key in (f"{stage}_{part}" for stage in STAGES for part in ("dataloader", "evaluator")):
        if key in cfg:
            cfg[key] = moved(cfg[key])
    cfg.data_root = new
