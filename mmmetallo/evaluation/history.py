"""Which images a run has learnt from, so that they do not flatter its scores."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from mmmetallo.files import file_digest, write_text
from mmmetallo.labels import Sample

FILE_NAME = "trained_on.txt"
_PIXELS = "pixels:"


def fingerprint(sample: Sample) -> str:
    return f"{file_digest(sample.field.path)}:{sample.field.page}"


def pixel_fingerprint(sample: Sample) -> str:
    """The same for a copy in another format, such as the picture beside a LabelMe file."""
    return _PIXELS + hashlib.sha256(sample.read_image().tobytes()).hexdigest()


def record_training(run: Path, samples: Iterable[Sample]) -> None:
    keys = fingerprint, pixel_fingerprint
    lines = (f"{key(sample)} {sample.name}\n" for sample in samples for key in keys)
    write_text(run / FILE_NAME, "".join(lines))


def began_with(run: Path, samples: Iterable[Sample]) -> bool:
    files = {key for key in trained_on(run) or () if not key.startswith(_PIXELS)}
    return files == set(map(fingerprint, samples))


def is_run(folder: Path) -> bool:
    """Whether `mmmetallo train` wrote this folder, so that its files describe its model."""
    return (folder / FILE_NAME).is_file()


def trained_on(run: Path) -> set[str] | None:
    """The fingerprints, or None if `run` has no record."""
    if not is_run(run):
        return None
    return {line.split(" ")[0] for line in (run / FILE_NAME).read_text("utf-8").splitlines()}
