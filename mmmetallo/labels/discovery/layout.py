"""What the names of folders and files say: images or labels, and which split."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mmmetallo.files import caseless
from mmmetallo.imaging import IMAGE_SUFFIXES

_SPLITS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
_LABEL_WORD = re.compile(
    r"(mask|label|lbl|ann|anno|annot|annotation|gt|groundtruth|truth|target|seg|segmentation"
    r"|segmentationclass(png)?|segmap|xml|json|labelme|yolo|instance|boundary|boundarie|tracing)s?"
)
_IMAGE_WORD = re.compile(r"(image|img|jpegimage|micrograph|input|original|raw|volume)s?")
_FILLER_WORD = re.compile(r"dir|data|dataset|set|ground|coco|voc|obj|20\d\d")
_JOINED_SPLIT = re.compile(r"^(train|val|test)(?=image|img|mask|label|annot|gt)")
_PREVIEW = re.compile(
    r"overlays?|.*\.overlay\.png|label_viz\.png|segmentationobject\w*|\w*visuali[sz]ations?"
    r"|.*_(probabilities|uncertainty)\.\w+"
)
_ILASTIK_EXPORT = re.compile(r"_(simple[ _]segmentation|object[ _](predictions|identities))$")


class Place(NamedTuple):
    """A folder, less the words that only tell images from labels."""

    split: str | None
    folders: tuple[str, ...]  # those that are the lab's own, such as a specimen's
    holds_labels: bool


@lru_cache(maxsize=4096)
def place_of(parts: tuple[str, ...]) -> Place:
    split, folders, holds_labels = None, [], False
    for part in parts:
        found = words(_JOINED_SPLIT.sub(r"\1 ", caseless(part)))
        if any(map(_is_role_word, found)):
            holds_labels = any(map(_LABEL_WORD.fullmatch, found))
        own = [word for word in found if not (_is_role_word(word) or _FILLER_WORD.fullmatch(word))]
        if len(own) == 1 and own[0] in _SPLITS:
            split = _SPLITS[own[0]]
        elif own or part.isdigit():
            folders.append(" ".join(word for word in found if not _is_role_word(word)))
    return Place(split, tuple(folders), holds_labels)


def split_named(stem: str) -> str | None:
    """The split in the name of a file for many images, such as instances_val2017."""
    splits = {_SPLITS[word] for word in words(stem) if word in _SPLITS}
    return splits.pop() if len(splits) == 1 else None


def is_split_list(path: Path) -> bool:
    """Whether this is a list of image names, such as VOC's ImageSets/Main/val.txt."""
    return caseless(path.stem) in _SPLITS and path.parent.name not in ("Layout", "Action")


def is_preview(parts: tuple[str, ...]) -> bool:
    """Whether a picture is one that a tool drew of the labels."""
    return any(_PREVIEW.fullmatch(part.lower()) for part in parts)


def count_label_words(stem: str) -> int:
    return sum(bool(_LABEL_WORD.fullmatch(word)) for word in words(stem))


def core(stem: str) -> tuple[str, ...]:
    """What an image and its mask share: "x", "x_mask" and "x.tif_label" all give ("x",)."""
    return tuple(
        word
        for word in words(stem)
        if not (_is_role_word(word) or word == "ground" or f".{word}" in IMAGE_SUFFIXES)
    )


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", _ILASTIK_EXPORT.sub("_mask", caseless(name)))


@lru_cache(maxsize=4096)
def _is_role_word(word: str) -> bool:
    return bool(_LABEL_WORD.fullmatch(word) or _IMAGE_WORD.fullmatch(word))
