"""A run's config: the protocol's data and schedule, one config's model, a seed and a fold."""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mmmetallo.datasets.pipelines import sources
from mmmetallo.errors import InputError
from mmmetallo.recipes import RECIPES, Recipe, recipe_of
from mmmetallo.training.configs import move_data_root, set_everywhere

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")
MODEL_OPTIONS = ("model.", "optim_wrapper.paramwise_cfg.")
# What decides a result, besides the model, the seed and the data.
DECISIVE = (
    *LOADERS,
    *("train_cfg", "optim_wrapper", "param_scheduler", "auto_scale_lr", "custom_hooks"),
    *("mixed_precision", "channels_last", "load_from", "test_evaluator", "folds"),
)
LOCATIONS = {"data_root", "declaration", "ann_file"}  # what they lead to is compared instead


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Configs and the toolboxes' constructors assert and raise as they please."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path} cannot be used. {cause}") from error


def read_protocol(path: Path, data_root: str | None, options: dict[str, Any]) -> Config:
    """Of its own model, only a detector's `test_cfg` is kept."""
    cfg = Config.fromfile(path)
    options = {key: value for key, value in options.items() if not key.startswith(MODEL_OPTIONS)}
    if data_root := options.pop("data_root", data_root):
        move_data_root(cfg, str(data_root))
    cfg.merge_from_dict(options)
    for key in ("train_dataloader", "test_dataloader", "train_cfg", "optim_wrapper"):
        if not cfg.get(key):
            raise InputError(f"A protocol needs `{key}`.")
    if cfg.get("default_scope") not in {recipe.scope for recipe in RECIPES.values()}:
        raise InputError('A protocol needs `default_scope`: "mmseg" or "mmdet".')
    if not all(fold and isinstance(fold, list | tuple) for fold in cfg.get("folds") or []):
        raise InputError("`folds` must be a list of lists of image names.")

    own = (cfg.get("model") or {}).get("test_cfg") if cfg.default_scope == "mmdet" else None
    cfg.model = {"test_cfg": _final_stage(own or {})}
    metrics = cfg.get("test_evaluator") or []
    cfg.test_evaluator = [metrics] if isinstance(metrics, dict) else list(metrics)
    if not _is_scored(recipe := protocol_recipe(cfg), cfg):
        cfg.test_evaluator.append({"type": f"mmmetallo.{recipe.metric}"})
    return cfg


def read_model(path: Path, protocol: Config, options: dict[str, Any], classes: int) -> Config:
    """The protocol with the model of `path`."""
    given = Config.fromfile(path)
    if not given.get("model"):
        raise InputError("It defines no `model`.")
    if (own := recipe_of(given.model)) is not (wanted := protocol_recipe(protocol)):
        raise InputError(
            f"The protocol is for {wanted.task.kind}, and this model finds {own.task.kind}."
            " Compare them apart."
        )
    cfg = Config(copy.deepcopy(protocol.to_dict()))
    cfg.model, cfg.model_card = given.model, {}
    if shared := protocol.model.test_cfg:
        cfg.model.test_cfg = cfg.model.get("test_cfg") or {}
        _final_stage(cfg.model.test_cfg).update(copy.deepcopy(shared))
    if paramwise := (given.get("optim_wrapper") or {}).get("paramwise_cfg"):
        cfg.merge_from_dict({"optim_wrapper.paramwise_cfg": paramwise})
    cfg.merge_from_dict({k: v for k, v in options.items() if k.startswith(MODEL_OPTIONS)})
    set_everywhere(cfg.model, "num_classes", classes)
    imports = [name for each in (protocol, given) for name in _custom_imports(each)]
    cfg.custom_imports = {"imports": list(dict.fromkeys(imports))}
    return cfg


def with_fold(cfg: Config, fold: int | None) -> Config:
    """Hold a fold out of each dataset over the test set's folder, and test on it."""
    cfg = copy.deepcopy(cfg)
    if fold is None:
        return cfg
    tested = list(sources(cfg.test_dataloader.dataset))
    if len(tested) != 1 or "data_root" not in tested[0]:
        raise InputError("With `folds`, the test set must be one labelled folder.")
    tested[0]["split"], root = "test", Path(tested[0]["data_root"]).resolve()
    for loader in filter(None, map(cfg.get, LOADERS)):
        for source in sources(loader.dataset):
            if Path(source.get("data_root") or "").resolve() == root:
                source["test"] = list(cfg.folds[fold])
    return cfg


def protocol_settings(protocol: Config) -> dict[str, Any]:
    settings = {key: protocol.get(key) for key in DECISIVE}
    return _comparable({**settings, "test_cfg": protocol.model.test_cfg})


def model_settings(cfg: Config) -> dict[str, Any]:
    paramwise = cfg.optim_wrapper.get("paramwise_cfg")
    return _comparable({"model": cfg.model, "paramwise_cfg": paramwise})


def protocol_recipe(protocol: Config) -> Recipe:
    """Of its toolbox's recipes, the one whose metric it names, else the most general."""
    recipes = [recipe for recipe in RECIPES.values() if recipe.scope == protocol.default_scope]
    return next((recipe for recipe in recipes if _is_scored(recipe, protocol)), recipes[-1])


def _is_scored(recipe: Recipe, protocol: Config) -> bool:
    return any(metric["type"].endswith(recipe.metric) for metric in protocol.test_evaluator)


def _comparable(part: Any) -> Any:
    """As it would come back from JSON, without the places of the data."""
    return json.loads(
        json.dumps(part, default=repr),
        object_hook=lambda items: {key: items[key] for key in items if key not in LOCATIONS},
    )


def _final_stage(test_cfg: dict) -> dict:
    return test_cfg.get("rcnn", test_cfg)


def _custom_imports(cfg: Config) -> list[str]:
    names = (cfg.get("custom_imports") or {}).get("imports") or []
    return [names] if isinstance(names, str) else names
