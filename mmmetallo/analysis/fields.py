"""The fields of a run: which image each is, what it is called, and which specimen it shows."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mmmetallo.errors import InputError
from mmmetallo.files import fold
from mmmetallo.imaging import count_fields


@dataclass(frozen=True)
class Field:
    path: Path
    page: int
    paged: bool  # whether its file holds other fields too
    file: str  # the path below the inputs' common folder
    stem: str  # of its output files, unique even where case and accents are folded
    specimen: str

    @property
    def name(self) -> str:
        return f"{self.file}#{self.page + 1}" if self.paged else self.file


def list_fields(
    images: Sequence[Path], inputs: Sequence[Path]
) -> tuple[list[Field], dict[str, str]]:
    """Return the fields, and by name why a file cannot be opened. All paths are absolute."""
    folders = [(path if path.is_dir() else path.parent).parts for path in inputs]
    root = os.path.commonprefix(folders)  # noqa: RUF071  (on parts; empty across Windows drives)
    files = [PurePosixPath(*map(_text, image.parts[len(root) :])) for image in images]
    top = _text(root[-1]) if root else ""
    if any(str(file.parent) == top for file in files):
        top += " (top folder)"
    stems = [str(file.with_suffix("")) for file in files]
    sharing = Counter(map(fold, stems))
    # Plain stems are reserved first, so that a made-up one never takes another image's.
    taken = set(sharing)

    fields, failed = [], {}
    for image, file, stem in zip(images, files, stems, strict=True):
        try:
            pages = count_fields(image)
        except InputError as error:
            failed[str(file)] = reason(error, image)
            continue
        specimen = str(file.parent) if file.parent.name else top
        base = stem if sharing[fold(stem)] == 1 else f"{stem}_{file.suffix[1:]}"
        for page in range(pages):
            own = f"{base}_page{page + 1}" if pages > 1 else base
            while own != stem and fold(own) in taken:
                own += "_"
            taken.add(fold(own))
            fields.append(Field(image, page, pages > 1, str(file), own, specimen))
    return fields, failed


def reason(error: Exception, path: Path) -> str:
    """An error's message without the full path, which a report for others need not show."""
    return _readable(str(error).removeprefix(f"{path}: "))


def _text(part: str) -> str:
    """A part of a path as a name. Only a Windows drive has anything to strip."""
    return _readable(part.strip(":\\/")) or "_"


def _readable(text: str) -> str:
    """Bytes of a file name that are not UTF-8 become replacement marks."""
    return os.fsencode(text).decode(errors="replace")
