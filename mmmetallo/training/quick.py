"""`mmmetallo train --model quick`: an ordinary run, made without torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mmmetallo.errors import InputError
from mmmetallo.evaluation import evaluate, history
from mmmetallo.files import staged_folder, write_text
from mmmetallo.imaging import is_vacant
from mmmetallo.inference.quick import Examples, Features, fit
from mmmetallo.labels import (
    DECLARATION_NAME,
    LabelledSet,
    Sample,
    coverage_problems,
    read_once,
    split_samples,
    write_declaration,
)
from mmmetallo.sampling import evenly
from mmmetallo.training.folder import SCORES, keep_outside, split_to_score, splits_to_train
from mmmetallo.training.overlays import Overlays

MOST_IMAGES = 60  # a linear classifier learns nothing from more


def train_quick(
    data: Path,
    run: Path,
    declaration: Path | None = None,
    warn: Callable[[str], None] = lambda message: None,
) -> dict[str, Any]:
    """Fill the new folder `run` and return its scores.

    Strokes are too few to waste. So unless the set has a split of its own, the scores are those
    of a trial with some images held out, and the saved model then learns from all.
    """
    keep_outside(run, data)
    if not is_vacant(run):
        raise InputError(f"{run} is not empty. Give --out a new folder.")
    with read_once(data, declaration) as labelled:
        labelled.raise_if_fatal()
        if labelled.kind == "boxes":
            raise InputError(
                f"{data} has boxes, and quick needs masks. Use sasapd. If each box is a sample of "
                "one phase, declare `partial: true`."
            )
        if questions := coverage_problems(labelled):
            raise InputError(str(questions[0]))
        for problem in labelled.problems:
            warn(str(problem))
        splits = splits_to_train(labelled)
        taught = evenly(split_samples(labelled, val_share=0)["train"], MOST_IMAGES)
        examples = {s: _examples(s) for s in tqdm(taught, "Learning", leave=False, disable=None)}
        _check_classes(labelled, _painted(examples))
        trial = {sample: examples[sample] for sample in splits["train"] if sample in examples}
        if _painted(trial) != _painted(examples):
            trial = examples

        with staged_folder(run) as folder:
            write_declaration(folder / DECLARATION_NAME, labelled.declaration)
            _teach(folder, labelled, trial)
            split = split_to_score(splits)
            overlays = Overlays(splits[split], folder / "overlays")
            scores = evaluate(folder, data, declaration, split, show=overlays)
            scores["model"]["name"] = run.resolve().name
            if len(trial) < len(examples):
                _teach(folder, labelled, examples)
                scores["notes"].append(
                    f"The scores and overlays are of a trial that learnt from {len(trial)} "
                    f"image(s). The saved model then learnt from all {len(examples)}."
                )
            write_text(folder / SCORES, json.dumps(scores, indent=1, ensure_ascii=False))
    return scores


def _examples(sample: Sample) -> Examples:
    picture = sample.field.read_specimen()
    return Features(picture.image, picture.valid, kept=0).examples(sample.read_mask())


def _painted(examples: dict[Sample, Examples]) -> set[int]:
    return {label for each in examples.values() for label in each.painted.labels.tolist()}


def _check_classes(labelled: LabelledSet, painted: set[int]) -> None:
    """Two named phases may fill a field, so then the background needs no stroke."""
    for index, name in enumerate((labelled.background, *labelled.classes)):
        if index not in painted and (index or len(labelled.classes) < 2):
            raise InputError(
                f"No training image in {labelled.root} has a pixel labelled {name!r}. Label some."
            )


def _teach(run: Path, labelled: LabelledSet, examples: dict[Sample, Examples]) -> None:
    fit(list(examples.values()), labelled.classes, labelled.background).save(run)
    history.record_training(run, examples)
