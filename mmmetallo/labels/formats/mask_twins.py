"""A class mask and its id image: masks/NAME.png beside instances/NAME.tif or .png."""

from pathlib import Path

MASK_FOLDER, ID_FOLDER = "masks", "instances"
_VOC_FOLDERS = "SegmentationClass", "SegmentationObject"


def ids_beside(mask: Path) -> Path | None:
    return _twin(mask, MASK_FOLDER, ID_FOLDER) or _twin(mask, *_VOC_FOLDERS)


def mask_beside(ids: Path) -> Path | None:
    return _twin(ids, ID_FOLDER, MASK_FOLDER)


def _twin(path: Path, own: str, other: str) -> Path | None:
    folder = next((folder for folder in path.parents if folder.name == own), None)
    if folder is None:
        return None
    twin = folder.with_name(other) / path.relative_to(folder)
    files = (twin.with_suffix(suffix) for suffix in (".png", ".tif", ".tiff"))
    return next((file for file in files if file.is_file()), None)
