"""What a results folder holds, and how a file that a person has changed there is kept."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from mmmetallo.files import atomic_path, file_digest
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
METHOD = "method.yaml"  # no table: it stays while a run is under way, which may have begun from it
EDITED = "edited"
STROKES = "strokes"  # what was painted in the workbench
FOLDERS = ("masks", "instances", "overlays", LABELME, EDITED, STROKES)


def keep_edited(root: Path, name: str, file: Path) -> str:
    """Copy `file`, a person's version of the result `name`, to `edited`. Return where it is."""
    kept = Path(EDITED, name).with_stem(f"{Path(name).stem}-{file_digest(file)[:8]}")
    with atomic_path(root / kept) as partial:
        shutil.copyfile(file, partial)
    return kept.as_posix()


def is_output(image: Path, inputs: Sequence[Path]) -> bool:
    """Whether a run wrote this image, and the user named neither it nor its folder."""
    for path in (image, *image.parents):
        if path in inputs:
            return False
        if path.name in FOLDERS and is_results(path.parent):
            return True
    return False
