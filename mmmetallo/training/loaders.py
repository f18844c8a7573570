"""The data's part of a derived config."""

from pathlib import Path

import numpy as np
from mmengine.config import Config

from mmmetallo.compat.devices import choose_device
from mmmetallo.datasets.preprocessing import stage_of
from mmmetallo.labels import LabelledSet, Sample, Statistics
from mmmetallo.recipes import Recipe
from mmmetallo.recipes.plan import ZOOM, Plan
from mmmetallo.sampling import evenly
from mmmetallo.training.folder import split_to_score

SEARCH_ZOOM = 4
RARE_IMAGE_SHARE = 0.25
CURVE_PIXELS = 2_000_000  # validated during training; the final scores take every image


def set_loaders(
    cfg: Config,
    recipe: Recipe,
    labelled: LabelledSet,
    declaration: Path | None,
    splits: dict[str, list[Sample]],
    statistics: Statistics,
    plan: Plan,
) -> None:
    train_pipeline, test_pipeline = _pipelines(cfg, recipe, plan)
    source = {
        "type": f"mmmetallo.{recipe.dataset}",
        "data_root": str(labelled.root),
        "declaration": str(declaration.resolve()) if declaration else None,
        "metainfo": {"classes": recipe.head_classes(labelled.background, labelled.classes)},
    }
    training: dict = {**source, "split": "train", "pipeline": train_pipeline}
    if any(
        0 < each.images < RARE_IMAGE_SHARE * len(statistics.samples) for each in statistics.classes
    ):
        training = {
            "type": "mmengine.ClassBalancedDataset",
            "dataset": training,
            "oversample_thr": RARE_IMAGE_SHARE,
        }

    def scoring(split: str, **more: list[int]) -> dict:
        dataset = {**source, "split": split, "pipeline": test_pipeline, **more}
        sampler = {"type": "DefaultSampler", "shuffle": False}
        return {"batch_size": 1, "sampler": sampler, "dataset": dataset}

    cfg.data_root, cfg.train_pipeline, cfg.test_pipeline = (
        source["data_root"],
        train_pipeline,
        test_pipeline,
    )
    cfg.train_dataloader = {
        **_batching(plan),
        "sampler": {"type": "InfiniteSampler", "shuffle": True},
        "dataset": training,
    }
    metric = {"type": f"mmmetallo.{recipe.metric}"}
    cfg.test_dataloader = scoring(split_to_score(splits))
    cfg.test_evaluator, cfg.test_cfg = metric, {"type": "TestLoop"}
    cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = None
    if indices := _curve_images(splits["val"], plan.scale):
        cfg.val_dataloader = scoring("val", indices=indices)
        cfg.val_evaluator, cfg.val_cfg = metric, {"type": "ValLoop"}


def _pipelines(cfg: Config, recipe: Recipe, plan: Plan) -> tuple[list[dict], list[dict]]:
    chain = [dict(step) for step in cfg.get("test_pipeline", []) if stage_of(step)]
    if plan.denoise and not chain:
        chain = [{"type": "mmmetallo.PRPCA"}]
    load = [{"type": "LoadImageFromFile"}, *chain]
    labels = {"type": "LoadAnnotations"}
    pack = {"type": recipe.pack}
    view = {
        "type": "mmmetallo.RandomView",
        "size": plan.crop,
        "scale": (round(plan.scale / ZOOM, 3), round(plan.scale * ZOOM, 3)),
        "stretch": plan.stretch,
        "mirrors": plan.mirrors,
        "focus_classes": plan.focus_classes,
        "focus": plan.focus,
    }
    resize = {
        "type": "Resize",
        "scale_factor": plan.scale,
        "keep_ratio": True,
        "interpolation": "area",
    }
    testing: list[dict] = [resize, labels]
    if plan.diameter:
        view = _views_by_diameter(view, plan.diameter)
        testing = [labels, {"type": "mmmetallo.ScaleToObjects", "diameter": plan.diameter}]
    return (
        [*load, labels, view, {"type": "mmmetallo.RandomAppearance"}, pack],
        [*load, *testing, pack],
    )


def _views_by_diameter(view: dict, diameter: float) -> dict:
    """Some are far off the right scale, as the model meets those while it searches for it."""
    views = [
        view | {"diameter": diameter, "scale": (round(1 / zoom, 3), zoom)}
        for zoom in (ZOOM, SEARCH_ZOOM)
    ]
    return {"type": "RandomChoice", "transforms": views, "prob": [0.8, 0.2]}


def _batching(plan: Plan) -> dict:
    """On a CPU many small steps beat few large ones, and loader processes would only compete."""
    if choose_device() == "cuda":
        return {"batch_size": 16, "num_workers": 4, "persistent_workers": True}
    return {"batch_size": 8 if plan.crop[0] * plan.crop[1] <= 192**2 else 4, "num_workers": 0}


def _curve_images(samples: list[Sample], scale: float) -> list[int]:
    """An even spread of as many validation images as can be scored in a moment."""
    if not samples:
        return []
    count = int(CURVE_PIXELS / (max(np.prod(sample.frame) for sample in samples) * scale**2))
    return evenly(range(len(samples)), count)
