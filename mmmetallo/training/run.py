"""The steps of `mmmetallo train`: read, plan, train, export, score."""

import argparse
import math
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmengine.config import Config, DictAction

from mmmetallo.compat import configs_dir
from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.files import write_text
from mmmetallo.inference import load_model
from mmmetallo.labels import (
    DECLARATION_NAME,
    LabelledSet,
    Sample,
    label_statistics,
    read_labelled,
    split_samples,
    write_declaration,
)
from mmmetallo.labels.shapes import ShapeLabels
from mmmetallo.scoring import evaluate, history
from mmmetallo.training.loaders import set_loaders, split_to_score
from mmmetallo.training.networks import fit_network, is_segmentor, load_base
from mmmetallo.training.pictures import OVERLAYS, draw_curves, draw_overlays
from mmmetallo.training.plan import Plan, plan_boxes, plan_masks
from mmmetallo.training.progress import run_quietly

IMAGES_TO_STUDY = 300
IMAGES_TO_REMEMBER = 12  # by which the model tells what is unlike its training data
MOST_STEPS = 30_000  # a fast GPU would overfit a lab's few images long before its time is up
PROBLEMS_TO_SHOW = 10
# Kept back for what follows training, as timed on two cores.
CLOSING_SECONDS, SECONDS_A_MEGAPIXEL = 25, 1.5


def train(
    data: Path,
    run: Path,
    *,
    model: str | None = None,
    minutes: float = 10,
    declaration: Path | None = None,
    options: Sequence[str] = (),
    started: float | None = None,
) -> dict[str, Any]:
    """Fill the folder `run` and return its scores. `minutes` count from the clock at `started`."""
    if not 0 < minutes < math.inf:
        raise InputError("--minutes must be a number above 0.")
    deadline = (started or time.monotonic()) + minutes * 60
    _check_folder(run, data)
    labelled = read_labelled(data, declaration)
    labelled.raise_if_fatal()
    model = model or ("maunet" if labelled.kind == "masks" else "sasapd")
    splits = split_samples(labelled)
    cfg, plan = _derive(labelled, declaration, splits, model)
    scored_split = split_to_score(splits)
    scored = splits[scored_split]

    predicted = [*scored, *scored[:OVERLAYS]]
    megapixels = sum(math.prod(sample.frame) for sample in predicted) * plan.scale**2 / 1e6
    left = deadline - time.monotonic() - CLOSING_SECONDS - SECONDS_A_MEGAPIXEL * megapixels
    _set_schedule(cfg, seconds=round(max(left, minutes * 60 / 2), 1))
    cfg.work_dir = str(run.resolve())
    cfg.merge_from_dict(_parse_options(options))

    history.record_training(run, splits["train"])
    write_declaration(run / DECLARATION_NAME, labelled.declaration)
    write_text(run / "config.py", cfg.pretty_text)
    record = run_quietly(Config.fromfile(run / "config.py"))
    draw_curves(record, run / "curves.png")

    last_scores = next(reversed(record.validations.values()), {})
    if "box/score_threshold" in last_scores:
        cfg.merge_from_dict({"model_card.score_threshold": last_scores["box/score_threshold"]})
        write_text(run / "config.py", cfg.pretty_text)
    _export(run, splits["train"])
    draw_overlays(load_model(run), scored, run / "overlays")
    return evaluate(run, data, declaration, scored_split, out=run / "scores.json")


def _check_folder(run: Path, data: Path) -> None:
    """A run that failed before its first checkpoint holds nothing to lose."""
    if run.resolve().is_relative_to(data.resolve()):
        raise InputError(
            f"{run} lies inside {data}, where it would be read as data. Put it beside."
        )
    never_trained = (run / history.FILE_NAME).is_file() and not [
        *run.glob("*.pth"),
        *run.glob("*.onnx"),
    ]
    if run.exists() and any(run.iterdir()) and not never_trained:
        raise InputError(
            f"{run} is not empty. Give --out a new folder. To finish an interrupted run, use "
            f"`tools/train.py {run / 'config.py'} --resume`."
        )


def _derive(
    labelled: LabelledSet, declaration: Path | None, splits: dict[str, list[Sample]], model: str
) -> tuple[Config, Plan]:
    cfg = load_base(model)
    masks = is_segmentor(cfg)
    if masks and not any(map(_has_outlines, labelled.samples)):
        raise InputError(f"{labelled.root} has only boxes, and {model} needs masks. Use sasapd.")
    studied = splits["train"][:: len(splits["train"]) // IMAGES_TO_STUDY + 1]
    statistics = label_statistics(studied, labelled.classes)
    replace(labelled, problems=statistics.problems).raise_if_fatal()
    if not len(statistics.boxes):
        raise InputError(f"The training images of {labelled.root} hold no labelled object.")
    plan = plan_masks(statistics) if masks else plan_boxes(statistics)
    fit_network(cfg, model, plan, len(labelled.classes) + masks)
    set_loaders(cfg, labelled, declaration, splits, statistics, plan)

    problems = labelled.problems + statistics.problems
    for problem in problems[:PROBLEMS_TO_SHOW]:
        _say(f"warning: {problem}")
    if len(problems) > PROBLEMS_TO_SHOW:
        _say(f"`mmmetallo check` lists all {len(problems)} warnings.")
    _say(f"Classes: {', '.join(labelled.classes)}")
    _say("Images: " + ", ".join(f"{len(own)} {name}" for name, own in splits.items() if own))
    _say(f"Model: {model}, {plan}")
    return cfg, plan


def _has_outlines(sample: Sample) -> bool:
    labels = sample.labels
    return not isinstance(labels, ShapeLabels) or any(shape.parts for shape in labels.shapes)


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


def _parse_options(options: Sequence[str]) -> dict:
    if malformed := [option for option in options if "=" not in option]:
        raise InputError(f"--cfg-options takes KEY=VALUE, not {malformed[0]!r}.")
    parser = argparse.ArgumentParser()
    parser.add_argument("options", nargs="*", action=DictAction)
    return parser.parse_args(options).options or {}


def _export(run: Path, training: list[Sample]) -> None:
    spread = training[:: len(training) // IMAGES_TO_REMEMBER + 1]
    images = [each.image_path for each in spread if each.image_path != each.labels.path]
    try:
        export(run, run / "model.onnx", images=images)
    except InputError as error:  # a stock detector still runs, through torch
        _say(f"warning: {error}")


def _say(message: str) -> None:
    print(message, file=sys.stderr)
