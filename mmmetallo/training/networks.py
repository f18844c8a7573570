"""The model's part of a derived config: one of our two recipes, or a config that the user names."""

import math
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mmmetallo.compat import configs_dir
from mmmetallo.engine.configs import set_everywhere
from mmmetallo.errors import InputError
from mmmetallo.training.plan import Plan

RECIPES = {
    "maunet": "_base_/models/maunet_r18.py",
    "sasapd": "_base_/models/sasapd_r18.py",
}
RESNET18_CHANNELS = {4: 64, 8: 128, 16: 256}  # the recipe stops before the last stage


def load_base(model: str) -> Config:
    path = configs_dir() / RECIPES[model] if model in RECIPES else Path(model)
    if not path.is_file():
        raise InputError(f"--model {model} is not maunet, sasapd or a config file.")
    cfg = Config.fromfile(path)
    if "model" not in cfg or "optim_wrapper" not in cfg:
        raise InputError(f"{path} needs a `model` and an `optim_wrapper` to be trained.")
    return cfg


def is_segmentor(cfg: Config) -> bool:
    return "decode_head" in cfg.model


def fit_network(cfg: Config, model: str, plan: Plan, num_classes: int) -> None:
    cfg.model_card = {}  # the config's own describes a model of other data
    set_everywhere(cfg.model, "num_classes", num_classes)
    if is_segmentor(cfg):
        # Padding misleads a segmentor near the border, and ours needs next to none.
        padding = {"size_divisor": plan.strides[0] if model == "maunet" else 32}
        cfg.model.data_preprocessor.update(size=None, size_divisor=32, test_cfg=padding)
        cfg.model_card.speck_areas = plan.speck_areas
    if model == "maunet":
        _fit_maunet(cfg.model, plan.strides)
        cfg.model_card.flips = ("diagonal",)
    elif model == "sasapd":
        _fit_sasapd(cfg.model, plan.strides)


def _fit_maunet(model: Any, strides: tuple[int, ...]) -> None:
    """The recipe reaches stride 1; leave out the levels that are not needed."""
    model.decode_head.in_channels = model.decode_head.in_channels[-len(strides) :]
    model.backbone.skip_channels = model.decode_head.in_channels[:-1]


def _fit_sasapd(model: Any, strides: tuple[int, ...]) -> None:
    own = [stride for stride in strides if stride in RESNET18_CHANNELS]
    model.backbone.out_indices = tuple(int(math.log2(stride)) - 2 for stride in own)
    model.neck[0].update(
        in_channels=[RESNET18_CHANNELS[stride] for stride in own],
        num_outs=len(strides),
    )
    model.bbox_head.strides = strides
