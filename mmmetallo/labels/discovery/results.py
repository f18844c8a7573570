"""Keeping what `mmmetallo analyze` wrote apart from what a person labelled."""

from pathlib import Path

from mmmetallo.imaging.finding import files_below
from mmmetallo.labels.problems import LabelError, Problem

STATE = ".mmmetallo"  # the hidden folder that marks results
LABELME = "labelme"


def is_results(folder: Path) -> bool:
    return (folder / STATE).is_dir()


def labels_folder(named: Path) -> Path:
    """The named folder; of a results folder, only the files that a person can correct."""
    if not is_results(named):
        return named
    if not (named / LABELME).is_dir():
        message = f"holds results, but no folder `{LABELME}`"
        raise LabelError(named, message, "Name the folder that holds images and labels.")
    return named / LABELME


def holds_corrections(root: Path) -> bool:
    """Whether this is a results folder's `labelme`, or a folder in it."""
    return any(own.name == LABELME and is_results(own.parent) for own in (root, *root.parents))


def own_files(root: Path, problems: list[Problem]) -> list[Path]:
    """The files below `root`, without the results folders among them."""
    files = list(files_below(root))
    folders = {folder for own in {path.parent for path in files} for folder in (own, *own.parents)}
    results = sorted(own for own in folders if root in own.parents and is_results(own))
    for folder in results:
        fix = "To use the files corrected in it, name that folder."
        problems.append(Problem(folder, "holds a model's results, so it is not read", fix))
    return [path for path in files if not any(map(path.is_relative_to, results))]
