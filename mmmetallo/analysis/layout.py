"""What a results folder holds, and how a file that a person has changed there is kept."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from mmmetallo.files import atomic_path, file_digest
from mmmetallo.imaging import find_images
from mmmetallo.labels.discovery.results import LABELME, is_results
from mmmetallo.labels.discovery.results import STATE as STATE

TABLES = (
    "summary.json",
    "report.html",
    "results.xlsx",
    "specimens.csv",
    "fields.csv",
    "particles.csv",
)
# Unlike the tables, it stays in place during a run, which may have been started from it.
METHOD = "method.yaml"
EDITED = "edited"
STROKES = "strokes"  # what was painted in the workbench
FOLDERS = ("masks", "instances", "overlays", LABELME, EDITED, STROKES)


def keep_edited(root: Path, name: str, file: Path) -> str:
    """Copy `file`, a person's version of the result `name`, to `edited`. Return where it is."""
    kept = Path(EDITED, name).with_stem(f"{Path(name).stem}-{file_digest(file)[:8]}")
    with atomic_path(root / kept) as partial:
        shutil.copyfile(file, partial)
    return kept.as_posix()


def input_images(inputs: Sequence[Path]) -> list[Path]:
    """The images at or below these paths, without those that a run wrote there."""
    return [image for image in find_images(inputs) if not _is_output(image, inputs)]


def _is_output(image: Path, inputs: Sequence[Path]) -> bool:
    """Whether a run wrote this image, and the user named neither it nor its folder."""
    for path in (image, *image.parents):
        if path in inputs:
            return False
        if path.name in FOLDERS and is_results(path.parent):
            return True
    return False
