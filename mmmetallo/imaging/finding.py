"""Finding the images among a user's files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from mmmetallo.errors import InputError

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".webp", ".pgm", ".ppm")
_LITTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"}


def is_litter(path: Path) -> bool:
    """Whether a file or folder is hidden, or something an operating system left behind."""
    return path.name.startswith((".", "~$")) or path.name.lower() in _LITTER


def is_vacant(folder: Path) -> bool:
    """Whether a folder is yet to be made, or holds only litter."""
    return not folder.exists() or all(map(is_litter, folder.iterdir()))


def find_images(paths: Iterable[Path]) -> list[Path]:
    """The named files and all images below the named folders, sorted, each once."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not os.path.lexists(path):
            raise InputError(f"{path}: no such file or folder. Check the spelling.")
        below = (file for file in files_below(path) if file.suffix.lower() in IMAGE_SUFFIXES)
        for image in below if path.is_dir() else [path]:
            # Links to files stay apart: a cache may keep equal images as links to one file.
            found.setdefault(image.parent.resolve() / image.name, image)
    return sorted(found.values(), key=lambda image: image.parts)


def files_below(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """All files but litter, in order of name. Links to folders are followed, but not in circles."""
    if (real := folder.resolve()) in above:
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not is_litter(path):
            yield from files_below(path, above | {real}) if path.is_dir() else [path]
