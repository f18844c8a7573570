"""The steps of `mmmetallo train`: read, plan, train, export, score."""

import argparse
import json
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mmengine.config import Config, DictAction

from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.evaluation import evaluate, history
from mmmetallo.files import locked, write_text
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.labels import DECLARATION_NAME, Sample, read_once, write_declaration
from mmmetallo.recipes import recipe_of
from mmmetallo.sampling import evenly
from mmmetallo.tasks import Result
from mmmetallo.trained import open_checkpoint
from mmmetallo.trained.loading import read_run_config
from mmmetallo.training.configs import move_data_root
from mmmetallo.training.curves import draw_curves
from mmmetallo.training.derive import derive_config
from mmmetallo.training.folder import CONFIG, SCORES, check_folder, split_to_score, splits_to_train
from mmmetallo.training.overlays import Overlays
from mmmetallo.training.progress_bar import run_quietly, say

IMAGES_TO_REMEMBER = 12  # by which the model tells what is unlike its training data


def train(
    data: Path,
    run: Path,
    *,
    model: str | None = None,
    minutes: float = 10,
    declaration: Path | None = None,
    options: Sequence[str] = (),
    resume: bool = False,
    started: float | None = None,
) -> dict[str, Any]:
    """Fill the folder `run` and return its scores. `minutes` count from the clock at `started`.

    With `resume`, a run that has a checkpoint goes on with its own model, time and declaration.
    """
    if not 0 < minutes < math.inf:
        raise InputError("--minutes must be a number above 0.")
    started = started or time.monotonic()
    stage = check_folder(run, data, resume)
    if stage == "finished":
        say(f"{run} is finished already.")
        return json.loads((run / SCORES).read_bytes())
    if stage == "interrupted":
        cfg = read_run_config(run / CONFIG)
        move_data_root(cfg, str(data.resolve()))
        given = cfg.test_dataloader.dataset.declaration
        declaration = Path(given) if given else None

    with read_once(data, declaration) as labelled:
        labelled.raise_if_fatal()
        splits = splits_to_train(labelled)
        if stage == "new":
            cfg = derive_config(
                labelled, declaration, splits, model, started=started, seconds=minutes * 60
            )
        elif not history.began_with(run, splits["train"]):
            raise InputError(
                f"The training images in {data} are not those that {run} began with. "
                "Name that folder as it was, or start again in a new --out."
            )
        cfg.update(work_dir=str(run.resolve()), resume=stage == "interrupted")
        cfg.merge_from_dict(_parse_options(options))
        with locked(run, f"{run} is being trained right now. Give --out a new folder."):
            history.record_training(run, splits["train"])
            write_declaration(run / DECLARATION_NAME, labelled.declaration)
            _fit(cfg, run, splits["val"] or splits["train"])
            _export(run, splits["train"])
            split = split_to_score(splits)
            overlays = Overlays(splits[split], run / "overlays")
            return evaluate(run, data, declaration, split, out=run / SCORES, show=overlays)


def _fit(cfg: Config, run: Path, validation: list[Sample]) -> None:
    recipe = recipe_of(cfg.model)
    write_text(run / CONFIG, cfg.pretty_text)
    copy = Config(
        cfg.to_dict(), filename=str(run / CONFIG)
    )  # not from the file, which would run it
    record = run_quietly(copy, headline=recipe.curves[0])
    draw_curves(record, recipe.curves, run / "curves.png")
    opened = cache(lambda: open_checkpoint(run))

    def predict(sample: Sample, **changes: Any) -> Result:
        network, card, _ = opened()
        return TiledModel(network, replace(card, **changes), "", "").predict(sample.read_image())

    last_scores = next(reversed(record.validations.values()), {})
    cfg.merge_from_dict({"model_card": recipe.calibrate(last_scores, validation, predict)})
    cfg.resume = False
    write_text(run / CONFIG, cfg.pretty_text)


def _parse_options(options: Sequence[str]) -> dict:
    if malformed := [option for option in options if "=" not in option]:
        raise InputError(f"--cfg-options takes KEY=VALUE, not {malformed[0]!r}.")
    parser = argparse.ArgumentParser()
    parser.add_argument("options", nargs="*", action=DictAction)
    return parser.parse_args(options).options or {}


def _export(run: Path, training: list[Sample]) -> None:
    fields = [sample.field for sample in evenly(training, IMAGES_TO_REMEMBER)]
    images = [field.path for field in fields if not field.unpack]
    try:
        export(run, run / "model.onnx", images=images)
    except InputError as error:  # a stock detector still runs, through torch
        say(f"warning: {error}")
