"""An ordinary OpenMMLab config for a labelled set: its network, data and schedule."""

import math
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from mmengine.config import Config

from mmmetallo.compat import configs_dir
from mmmetallo.errors import InputError
from mmmetallo.labels import SPARSE_SHARE, LabelledSet, Sample, coverage_problems, label_statistics
from mmmetallo.recipes import RECIPES, recipe_of
from mmmetallo.sampling import evenly
from mmmetallo.training.configs import set_everywhere
from mmmetallo.training.folder import split_to_score
from mmmetallo.training.loaders import set_loaders
from mmmetallo.training.progress_bar import say

IMAGES_TO_STUDY = 300
MOST_STEPS = 30_000  # a fast GPU would overfit a lab's few images long before its time is up
PROBLEMS_TO_SHOW = 10
# Kept back for what follows training, as timed on two cores.
CLOSING_SECONDS, SECONDS_A_MEGAPIXEL = 25, 1.5


def derive_config(
    labelled: LabelledSet,
    declaration: Path | None,
    splits: dict[str, list[Sample]],
    model: str | None,
    *,
    started: float,
    seconds: float,
) -> Config:
    """The whole command should end `seconds` after `started`. Training gets at least half."""
    model = model or next(name for name in RECIPES if RECIPES[name].task.kind == labelled.kind)
    cfg = _load_base(model)
    recipe = recipe_of(cfg.model)
    recipe.check_labels(labelled)
    studied = evenly(splits["train"], IMAGES_TO_STUDY)
    statistics = label_statistics(studied, labelled.classes)
    replace(labelled, problems=statistics.problems).raise_if_fatal()
    if not len(statistics.boxes):
        raise InputError(f"The training images of {labelled.root} hold no labelled object.")
    if np.count_nonzero(statistics.pixels.sum(0)) < 2 and statistics.ignored_share > SPARSE_SHARE:
        raise InputError(f"{labelled.root} has labels of one class only. Label the matrix too.")
    plan = recipe.plan(statistics)
    classes = recipe.head_classes(labelled.background, labelled.classes)
    set_everywhere(cfg.model, "num_classes", len(classes))
    cfg.model_card = {}  # the config's own describes a model of other data
    recipe.fit_any_network(cfg, plan)
    if model in RECIPES:
        recipe.fit_own_network(cfg, plan)
    sizes = [size for sample in splits["train"] if (size := sample.field.um_per_px())]
    if len(sizes) == len(splits["train"]) and not plan.diameter:
        cfg.model_card.pixel_sizes = min(sizes), max(sizes)
    set_loaders(cfg, recipe, labelled, declaration, splits, statistics, plan)

    pixels = sum(math.prod(sample.frame) for sample in splits[split_to_score(splits)])
    closing = CLOSING_SECONDS + SECONDS_A_MEGAPIXEL * pixels * plan.scale**2 / 1e6
    left = started + seconds - time.monotonic() - closing
    _set_schedule(cfg, seconds=round(max(left, seconds / 2), 1))

    problems = coverage_problems(labelled) + labelled.problems + statistics.problems
    for problem in problems[:PROBLEMS_TO_SHOW]:
        say(f"warning: {problem}")
    if len(problems) > PROBLEMS_TO_SHOW:
        say(f"`mmmetallo check` lists all {len(problems)} warnings.")
    say(f"Classes: {', '.join(labelled.classes)}")
    say("Images: " + ", ".join(f"{len(own)} {name}" for name, own in splits.items() if own))
    say(f"Model: {model}, {plan}")
    return cfg


def _load_base(model: str) -> Config:
    path = configs_dir() / RECIPES[model].base if model in RECIPES else Path(model)
    if not path.is_file():
        raise InputError(f"--model {model} is not {', '.join(RECIPES)} or a config file.")
    cfg = Config.fromfile(path)
    if "model" not in cfg or "optim_wrapper" not in cfg:
        raise InputError(f"{path} needs a `model` and an `optim_wrapper` to be trained.")
    return cfg


def _set_schedule(cfg: Config, seconds: float) -> None:
    schedule = Config.fromfile(configs_dir() / "_base_/schedules/cosine.py")
    for key in ("param_scheduler", "default_hooks", "log_processor"):
        cfg[key] = schedule[key]
    cfg.train_cfg = {
        "type": "mmmetallo.TimedTrainLoop",
        "seconds": seconds,
        "max_iters": MOST_STEPS,
        "validations": 4,
    }
    cfg.setdefault("randomness", {"seed": 0})
