"""Choosing the images to score, scoring them as `analyze` would see them, and saying how sure."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mmmetallo.errors import InputError
from mmmetallo.evaluation.history import fingerprint, is_run, pixel_fingerprint, trained_on
from mmmetallo.evaluation.lab_units import compare, lab_figures
from mmmetallo.files import write_text
from mmmetallo.inference import Model, load_model
from mmmetallo.inference.observing import observe
from mmmetallo.labels import (
    DECLARATION_NAME,
    LabelledSet,
    Sample,
    is_sparse,
    read_labelled,
    split_samples,
)
from mmmetallo.ready import READY
from mmmetallo.tasks import TASKS, ModelCard, Result

FORMAT_VERSION = 1
FEW_IMAGES, FEW_IMAGES_OF_A_CLASS = 5, 3
SPARSE_NOTE = (
    "Most pixels have no label, and only the others are scored. Strokes keep clear of outlines, "
    "so these scores flatter the model. Look at its results on whole images."
)


def evaluate(
    model: str | Path,
    data: Path,
    declaration: Path | None = None,
    split: str | None = None,
    out: Path | None = None,
    show: Callable[[Sample, Result], None] | None = None,
) -> dict[str, Any]:
    """Score whatever `load_model` takes on a labelled folder, and write the result to `out`.

    Without `split`, that is on the folder's own test set, else its validation set, else all of
    it, less any image that the run was trained on. `show` is given what `analyze` would find.
    """
    if out and out.exists() and b'"scored_images"' not in out.read_bytes():
        raise InputError(f"{out} exists and holds no scores. Choose another name.")
    loaded = load_model(model)
    card = loaded.card
    ready = READY.get(model) if isinstance(model, str) else None
    run = None if ready else _run_of(Path(model))
    runs_declaration = next(run.glob(DECLARATION_NAME), None) if run else None
    labelled = read_labelled(data, declaration, fallback=runs_declaration)
    labelled.raise_if_fatal()
    if ready and ready.any_class:
        card = replace(card, classes=labelled.classes[:1], background=labelled.background)
    labelled = labelled.with_classes(card.classes, card.background)
    samples, notes = _choose(labelled, split, trained_on(run) if run else None)

    in_micrometres = all(sample.field.scale() for sample in samples)
    scores = _score(loaded, card, samples, in_micrometres, show)
    if all(is_sparse(sample.read_mask()) for sample in samples):
        notes.append(SPARSE_NOTE)
        for name in card.classes:  # a stroke is no object
            for key in ("objects", "images", "lab_units"):
                del scores["classes"][name][key]
    result = {
        "format_version": FORMAT_VERSION,
        "model": {"name": loaded.name, "sha256": loaded.sha256},
        "task": card.task,
        **scores,
        "length_unit": "um" if in_micrometres else "px",
        "notes": [*notes, *_doubts(scores, len(samples), TASKS[card.task].few_objects)],
        "label_problems": [str(problem) for problem in labelled.problems],
        "scored_images": [sample.name for sample in samples],
    }
    result = json.loads(json.dumps(result), parse_constant=lambda _: None)  # JSON has no NaN
    if out:
        write_text(out, json.dumps(result, indent=1, ensure_ascii=False))
    return result


def _run_of(model: Path) -> Path | None:
    """The training run that `model` is, or lies in."""
    folder = model if model.is_dir() else model.parent
    return folder if is_run(folder) else None


def _score(
    model: Model,
    card: ModelCard,
    samples: list[Sample],
    in_micrometres: bool,
    show: Callable[[Sample, Result], None] | None,
) -> dict[str, Any]:
    task, matches = TASKS[card.task], []
    figures: dict[str, list] = {name: [] for name in card.classes}  # predicted and true, by field
    for sample in tqdm(samples, "Scoring", leave=False, disable=None):
        _, found = observe(model, sample.field.read_specimen(), sample.field.um_per_px())
        matches.append(found.match(sample, card))
        true, valid = task.of_labels(sample), sample.read_valid()
        setting = sample.size, valid, sample.field.um_per_px() if in_micrometres else None
        both = found if valid is None else found.within(valid), true
        for index, fields in enumerate(figures.values()):
            fields.append([lab_figures(each, index, *setting) for each in both])
        if show:
            show(sample, found)
    scores = task.score(matches, card)
    for name, fields in figures.items():
        counts = [true["count"] for _, true in fields]
        amounts = {"objects": sum(counts), "images": sum(map(bool, counts))}
        scores["classes"][name] |= amounts | {"lab_units": compare(fields)}
    return scores


def _choose(
    labelled: LabelledSet, split: str | None, learnt: set[str] | None
) -> tuple[list[Sample], list[str]]:
    if split:
        samples = labelled.samples if split == "all" else split_samples(labelled)[split]
    else:
        given = split_samples(labelled, val_share=0)
        samples = given["test"] or given["val"] or labelled.samples
    if not samples:
        raise InputError(f"{labelled.root} has no images in the split {split!r}.")
    if learnt is None:
        return samples, ["The model keeps no list of its training images; none were left out."]
    unseen = [s for s in samples if not {fingerprint(s), pixel_fingerprint(s)} & learnt]
    if not (seen := len(samples) - len(unseen)):
        return samples, []
    if unseen and not split:
        return unseen, [f"Left out {seen} image(s) that the model was trained on."]
    return samples, [
        f"The model was trained on {seen} of the {len(samples)} scored image(s), so these scores "
        "flatter it. Label more images to learn how it does on new ones."
    ]


def _doubts(scores: dict[str, Any], images: int, few_objects: int) -> list[str]:
    doubts = []
    if images < FEW_IMAGES:
        doubts.append(f"The scores rest on too little to be sure: only {images} image(s).")
    for name, own in scores["classes"].items():
        if "objects" not in own:
            continue
        if own["objects"] < few_objects or own["images"] < min(FEW_IMAGES_OF_A_CLASS, images):
            doubts.append(
                f"The scores of {name!r} rest on too little: {own['objects']} object(s) "
                f"in {own['images']} image(s)."
            )
    return doubts
