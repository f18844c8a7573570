"""Choosing the images to score, scoring them as `analyze` would see them, and saying how sure."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mmmetallo.errors import InputError
from mmmetallo.files import write_text
from mmmetallo.inference import Prediction, load_model
from mmmetallo.labels import DECLARATION_NAME, LabelledSet, Sample, read_labelled, split_samples
from mmmetallo.scoring.history import fingerprint, trained_on
from mmmetallo.scoring.scorers import BoxScorer, MaskScorer

FORMAT_VERSION = 1
LOWEST_SCORE = 0.05  # of the boxes that AP is computed on, as in mmdet
FEW_IMAGES, FEW_IMAGES_OF_A_CLASS, FEW_BOXES = 5, 3, 30


def evaluate(
    model: str | Path,
    data: Path,
    declaration: Path | None = None,
    split: str | None = None,
    out: Path | None = None,
    show: Callable[[Sample, Prediction], None] | None = None,
) -> dict[str, Any]:
    """Score whatever `load_model` takes on a labelled folder, and write the result to `out`.

    Without `split`, that is on the folder's own test set, else its validation set, else all of
    it, less any image that the run was trained on. `show` is given what `analyze` would find.
    """
    if out and out.exists() and b'"scored_images"' not in out.read_bytes():
        raise InputError(f"{out} exists and holds no scores. Choose another name.")
    loaded = load_model(model)
    card = loaded.card
    run = Path(model) if Path(model).is_dir() else Path(model).parent
    meanings = run / DECLARATION_NAME
    labelled = read_labelled(data, declaration, fallback=meanings if meanings.is_file() else None)
    labelled.raise_if_fatal()
    if model == "threshold":  # it finds one kind of particle, whatever the labels call it
        card = replace(card, classes=labelled.classes[:1], background=labelled.background)
    labelled = labelled.with_classes(card.classes, card.background)
    samples, notes = _choose(labelled, split, trained_on(run))

    in_micrometres = all(sample.pixel_size_um for sample in samples)
    scorer = (MaskScorer if card.task == "segmentation" else BoxScorer)(card, in_micrometres)
    loaded.card = replace(loaded.card, score_threshold=min(card.score_threshold, LOWEST_SCORE))
    for sample in tqdm(samples, "Scoring", leave=False, disable=None):
        found = loaded.predict(sample.read_image())
        scorer.add(sample, found)
        if show:
            show(sample, _confident(found, card.score_threshold))
    scores = scorer.scores()
    result = {
        "format_version": FORMAT_VERSION,
        "model": {"name": loaded.name, "sha256": loaded.sha256},
        **scores,
        "length_unit": "um" if in_micrometres else "px",
        "notes": [*notes, *_doubts(scores, len(samples))],
        "label_problems": [str(problem) for problem in labelled.problems],
        "scored_images": [sample.name for sample in samples],
    }
    result = json.loads(json.dumps(result), parse_constant=lambda _: None)  # JSON has no NaN
    if out:
        write_text(out, json.dumps(result, indent=1, ensure_ascii=False))
    return result


def _confident(found: Prediction, threshold: float) -> Prediction:
    if found.scores is None:
        return found
    kept = found.scores >= threshold
    per_box = {name: getattr(found, name)[kept] for name in ("boxes", "box_classes", "scores")}
    return replace(found, **per_box)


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
    unseen = [sample for sample in samples if fingerprint(sample) not in learnt]
    if not (seen := len(samples) - len(unseen)):
        return samples, []
    if unseen and not split:
        return unseen, [f"Left out {seen} image(s) that the model was trained on."]
    return samples, [
        f"The model was trained on {seen} of the {len(samples)} scored image(s), so these scores "
        "flatter it. Label more images to learn how it does on new ones."
    ]


def _doubts(scores: dict[str, Any], images: int) -> list[str]:
    doubts = []
    if images < FEW_IMAGES:
        doubts.append(f"The scores rest on too little to be sure: only {images} image(s).")
    for name, own in scores["classes"].items():
        if "objects" not in own:
            continue
        few_boxes = "mAP" in scores and own["objects"] < FEW_BOXES
        if few_boxes or own["images"] < min(FEW_IMAGES_OF_A_CLASS, images):
            doubts.append(
                f"The scores of {name!r} rest on too little: {own['objects']} object(s) "
                f"in {own['images']} image(s)."
            )
    return doubts
