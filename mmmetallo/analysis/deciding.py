"""Changing reviews between runs, for `mmmetallo review` and for the workbench."""

import fnmatch
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmmetallo.analysis import corrections
from mmmetallo.analysis.layout import LABELME, STATE
from mmmetallo.analysis.output import OutputFolder, open_folder
from mmmetallo.analysis.reviews import Review
from mmmetallo.analysis.sources import Observation
from mmmetallo.analysis.store import Receipt
from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path
from mmmetallo.imaging import write_image
from mmmetallo.labels.formats.labelme_writer import write_labelme
from mmmetallo.labels.formats.text_files import check_object_count
from mmmetallo.labels.names import natural_order, suggestion


def decide(
    out: Path,
    images: Sequence[str],
    accept: bool = False,
    exclude: str | None = None,
    reset: bool = False,
) -> list[str]:
    """Change the state of the named fields, if that is asked. Return lines that say what it is."""
    changes = accept or reset or exclude is not None
    if not (out / STATE).is_dir():
        raise InputError(f"{out} holds no results. Name a folder that `analyze` wrote.")
    if changes and not images:
        raise InputError('Name the images, or give "*" for all.')
    if exclude is not None and not exclude.strip():
        raise InputError("--exclude needs a reason, which the report will show.")
    lines = []
    with open_folder(out) as folder:
        reviews = folder.reviews
        for path, receipt in _named(images or ["*"], folder.fields.receipts).items():
            if reset:
                folder.fields.withdraw(path)
                reviews.reset(receipt)
            review = reviews.of(receipt.name, receipt.content)
            if accept:
                reviews.accept(path, receipt)
            elif exclude:
                review.mark, review.reason = "excluded", exclude.strip()
            lines.append(f"{review.image}: {review.state} {review.reason and f'({review.reason})'}")
        reviews.save()
    advice = ["Run the analysis again to update the report."] if changes else []
    return [line.rstrip() for line in (*lines, *reviews.notes, *advice)]


def keep_result(folder: OutputFolder, stem: str, seen: Observation, classes: list[str]) -> str:
    """Store a result as a LabelMe file that a review can name. Return that name."""
    shapes, draft = corrections.shapes_of(seen, classes), folder.staging / "labels.json"
    check_object_count(Path(stem), len(shapes))
    picture = draft.with_name(f"{Path(stem).name}.png")
    write_labelme(draft, picture, seen.picture.image.shape, shapes)
    return folder.reviews.keep_labels(draft)


def revise(folder: OutputFolder, stem: str, review: Review, image: np.ndarray) -> None:
    """Put a review in force between runs, and show its labels in the folder `labelme`."""
    before = folder.reviews.of(review.image, review.content)
    if review.labels == before.labels:
        folder.reviews.put(replace(review, shown_as=before.shown_as))
        return
    name = f"{LABELME}/{stem}.json"
    file, picture = folder.root / name, folder.root / f"{LABELME}/{stem}.png"
    # The record's files go first, or its LabelMe file would pass for a newer correction.
    folder.fields.withdraw(folder.fields.path_for(stem))
    folder.reviews.put(replace(review, is_deleted=False, shown_as=name if review.labels else ""))
    if not review.labels:
        file.unlink(missing_ok=True)
        picture.unlink(missing_ok=True)
        return
    if not (before.shown_as and picture.exists()):
        write_image(picture, image)
    with atomic_path(file) as partial:
        shutil.copyfile(folder.reviews.labels_of(review), partial)


def _named(patterns: Sequence[str], receipts: dict[Path, Receipt]) -> dict[Path, Receipt]:
    paths = {receipt.name: path for path, receipt in receipts.items()}
    names = set()
    for pattern in (pattern.replace("\\", "/") for pattern in patterns):
        if not (matched := [pattern] if pattern in paths else fnmatch.filter(paths, pattern)):
            raise InputError(
                f"No field is called {pattern!r}. {suggestion(pattern, paths)}"
                "Name it as in the column `image` of fields.csv."
            )
        names.update(matched)
    return {paths[name]: receipts[paths[name]] for name in sorted(names, key=natural_order)}
