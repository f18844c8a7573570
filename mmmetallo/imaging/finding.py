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


def find_images(paths: Iterable[Path]) -> list[Path]:
    """The named files and all images below the named folders, sorted, each once."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the spelling.")
        for image in _images_below(path) if path.is_dir() else [path]:
            # Links to files stay apart: a cache may keep equal images as links to one file.
            found.setdefault(image.parent.resolve() / image.name, image)
    return sorted(found.values(), key=lambda image: image.parts)


def _images_below(root: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error  # os.walk would skip an unreadable folder in silence

    visited = {root.resolve()}
    for parent, folders, files in os.walk(root, onerror=fail, followlinks=True):
        for folder in [Path(parent, name) for name in sorted(folders)]:
            if is_litter(folder) or folder.resolve() in visited:
                folders.remove(folder.name)
            visited.add(folder.resolve())
        for path in (Path(parent, name) for name in files):
            if path.suffix.lower() in IMAGE_SUFFIXES and not is_litter(path):
                yield path
