"""The fields in a user's files: what each is called, and which specimen it shows."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from mmmetallo.errors import InputError
from mmmetallo.files import caseless
from mmmetallo.imaging.field import Field
from mmmetallo.imaging.reading import count_fields


def absolute(paths: Sequence[Path]) -> list[Path]:
    return [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (keeps link names)


def common_folder(inputs: Sequence[Path]) -> Path:
    """Of absolute files and folders. It has no parts if they are on several Windows drives."""
    folders = [(path if path.is_dir() else path.parent).parts for path in inputs]
    return Path(*os.path.commonprefix(folders))  # noqa: RUF071  (on parts, not letters)


def list_fields(images: Sequence[Path], root: Path) -> tuple[list[Field], dict[str, str]]:
    """The fields of the images below `root`, and the reason for each file that does not open."""
    files = [PurePosixPath(*map(_text, image.parts[len(root.parts) :])) for image in images]
    top = _text(root.parts[-1]) if root.parts else ""
    if any(str(file.parent) == top for file in files):
        top += " (top folder)"
    fields, failed = [], {}
    for image, file in zip(images, files, strict=True):
        try:
            pages = count_fields(image)
        except InputError as error:
            failed[str(file)] = reason(error, image)
            continue
        specimen = str(file.parent) if file.parent.name else top
        fields += [Field(image, str(file), page, pages, specimen) for page in range(pages)]
    return fields, failed


def output_stems(fields: Sequence[Field]) -> dict[Field, str]:
    """What to call each field's output files, so that no file system takes two for one."""
    plain = {
        (field.path, field.file): str(PurePosixPath(field.file).with_suffix("")) for field in fields
    }
    sharing = Counter(map(caseless, plain.values()))
    taken = set(sharing)  # reserved first, so that a made-up stem never takes another image's
    stems = {}
    for field in fields:
        stem = own = plain[field.path, field.file]
        if sharing[caseless(own)] > 1:
            stem += f"_{PurePosixPath(field.file).suffix[1:]}"
        if field.pages > 1:
            stem += f"_page{field.page + 1}"
        while stem != own and caseless(stem) in taken:
            stem += "_"
        taken.add(caseless(stem))
        stems[field] = stem
    return stems


def reason(error: Exception, path: Path) -> str:
    """An error's message without the full path, which a report for others need not show."""
    return _readable(str(error).removeprefix(f"{path}: "))


def _text(part: str) -> str:
    """A part of a path as a name. Only a Windows drive has anything to strip."""
    return _readable(part.strip(":\\/")) or "_"


def _readable(text: str) -> str:
    """Bytes of a file name that are not UTF-8 become replacement marks."""
    return os.fsencode(text).decode(errors="replace")
