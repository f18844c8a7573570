"""Which images a run has learnt from, so that they do not flatter its scores."""

from collections.abc import Iterable
from pathlib import Path

from mmmetallo.files import file_digest, write_text
from mmmetallo.labels import Sample

FILE_NAME = "trained_on.txt"


def fingerprint(sample: Sample) -> str:
    return f"{file_digest(sample.field.path)}:{sample.field.page}"


def record_training(run: Path, samples: Iterable[Sample]) -> None:
    write_text(run / FILE_NAME, "".join(f"{fingerprint(each)} {each.name}\n" for each in samples))


def is_run(folder: Path) -> bool:
    """Whether `mmmetallo train` wrote this folder, so that its files speak of its model."""
    return (folder / FILE_NAME).is_file()


def trained_on(run: Path) -> set[str] | None:
    """The fingerprints, or None if `run` has no record."""
    if not is_run(run):
        return None
    return {line.split(" ")[0] for line in (run / FILE_NAME).read_text("utf-8").splitlines()}
