"""A run's folder: it never replaces data or another run."""

from pathlib import Path
from typing import Literal

from mmmetallo.errors import InputError
from mmmetallo.evaluation import history
from mmmetallo.imaging import is_vacant
from mmmetallo.labels import LabelledSet, Sample, split_samples

CONFIG, SCORES = "config.py", "scores.json"


def check_folder(run: Path, data: Path, resume: bool) -> Literal["new", "interrupted", "finished"]:
    """How far its run has come. One that failed before its first checkpoint has nothing to lose."""
    from mmmetallo.compat.checkpoints import last_checkpoint  # a quick run needs no torch

    keep_outside(run, data)
    if is_vacant(run):
        return "new"
    is_run, is_scored = history.is_run(run), (run / SCORES).is_file()
    if is_run and is_scored and resume:
        return "finished"
    if is_run and not is_scored and last_checkpoint(run):
        if resume:
            return "interrupted"
        raise InputError(
            f"{run} holds an interrupted run. Add --resume to finish it, or choose another --out."
        )
    if is_run and not [*run.glob("[!.]*.pth"), *run.glob("[!.]*.onnx"), *run.glob(SCORES)]:
        return "new"
    raise InputError(f"{run} is not empty. Give --out a new folder.")


def keep_outside(run: Path, data: Path) -> None:
    if run.resolve().is_relative_to(data.resolve()):
        raise InputError(
            f"{run} lies inside {data}, where it would be read as data. Put it beside."
        )


def splits_to_train(labelled: LabelledSet) -> dict[str, list[Sample]]:
    splits = split_samples(labelled)
    if not splits["train"]:
        raise InputError(f"Every image of {labelled.root} is kept aside under `val` or `test`.")
    return splits


def split_to_score(splits: dict[str, list[Sample]]) -> str:
    return next(name for name in ("test", "val", "train") if splits[name])
