"""Finding the image that a label file or a mask belongs to."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mmmetallo.files import caseless
from mmmetallo.imaging import IMAGE_SUFFIXES
from mmmetallo.labels.discovery.layout import Place, core, count_label_words, place_of, split_named
from mmmetallo.labels.formats.mask_twins import mask_beside
from mmmetallo.labels.problems import LabelError, Problem, noting
from mmmetallo.labels.shapes import Annotation

_OWN_PLACE = 2  # how many of `_keys` lie in the labels' own place, and the doubt in the last


@dataclass(frozen=True)
class Pair:
    image: Path  # the LabelMe file itself, where the image is only inside it
    labels: Annotation | Path  # drawn shapes, or a mask
    doubt: int  # 0 for a stated path; higher the less alike the two paths are

    @property
    def file(self) -> Path:
        return self.labels if isinstance(self.labels, Path) else self.labels.file


def place_in(root: Path, path: Path) -> Place:
    return place_of(path.parts[len(root.parts) : -1])


def label_split(root: Path, labels: Annotation | Path) -> str | None:
    if isinstance(labels, Path):
        return place_in(root, labels).split
    named = split_named(labels.file.stem) if labels.shares_file else None
    return named or place_in(root, labels.file).split


class _ImageIndex:
    """Images by name and place, so that each look-up takes constant time."""

    def __init__(self, root: Path, images: Iterable[Path]) -> None:
        self._by_key: dict[Hashable, list[Path]] = defaultdict(list)
        self._places = set()
        for image in images:
            place = place_in(root, image)
            self._places.add((place.split, place.folders))
            for key in _keys(place, image.stem):
                self._by_key[key].append(image)

    def find(self, file: Path, place: Place, name: str) -> tuple[Path, int] | None:
        """The image most like `name` in `place`, and the doubt in that."""
        stem, suffix = os.path.splitext(name)  # noqa: PTH122
        keys = _keys(place, stem if suffix.lower() in IMAGE_SUFFIXES else name)
        # Labels with images of their own do not borrow a namesake from another specimen.
        if (place.split, place.folders) in self._places:
            keys = keys[:_OWN_PLACE]
        for doubt, key in enumerate(keys, 1):
            found = self._by_key.get(key, [])
            for narrow in (
                lambda image: image.parent == file.parent,
                lambda image: caseless(image.name) in caseless(name),
                lambda image: caseless(image.suffix) == caseless(suffix),
            ):
                found = list(filter(narrow, found)) or found
            if len(found) > 1:
                message = f"both {found[0]} and {found[1]} may be its image"
                raise LabelError(file, message, "Rename one, or put the labels beside their image.")
            if found:
                return found[0], doubt
        return None


def _keys(place: Place, stem: str) -> list[Hashable]:
    """From the most telling to the least."""
    split, folders, _ = place
    scopes = (split, folders), (split, folders[-1:]), folders, split, "anywhere"
    names = caseless(stem), core(stem)
    return [(level, scope, name) for level, scope in enumerate(scopes) for name in names]


def pair_annotations(
    root: Path, annotations: list[Annotation], images: list[Path], problems: list[Problem]
) -> list[Pair]:
    known = {str(image): image for image in images}
    index, pairs = None, []
    for annotation in annotations:
        file, stated = annotation.file, PurePosixPath(annotation.image_name.replace("\\", "/"))
        with noting(problems, file):
            if image := _stated_image(root, annotation, stated, known):
                pairs.append(Pair(image, annotation, 0))
                continue
            index = index or _ImageIndex(root, _likely_images(root, images))
            searches = _searches(root, annotation, stated)
            found = next(filter(None, (index.find(file, *search) for search in searches)), None)
            if annotation.embeds_image and not (found and found[1] <= _OWN_PLACE):
                found = file, 0
            if found:
                pairs.append(Pair(found[0], annotation, found[1]))
            else:
                message = f"its image {annotation.image_name!r} is missing, so it is unused"
                problems.append(Problem(file, message, "Put the image beside its labels."))
    return pairs


def _likely_images(root: Path, images: list[Path]) -> list[Path]:
    outside_masks = [image for image in images if not place_in(root, image).holds_labels]
    return outside_masks or images


def _stated_image(
    root: Path, annotation: Annotation, stated: PurePosixPath, known: dict[str, Path]
) -> Path | None:
    folder = annotation.file.parent
    if annotation.format == "voc" or not stated.name:
        return None
    paths = [folder / stated]
    if annotation.shares_file:
        paths += [folder.parents[up] / stated for up in range(len(folder.parts) - len(root.parts))]
    else:
        paths.insert(0, folder / stated.name)
    for path in paths:
        if image := known.get(os.path.normpath(path)):
            return image
        if path.suffix.lower() in IMAGE_SUFFIXES and os.path.isfile(path):  # noqa: PTH113
            real = path.parent.resolve() / path.name  # outside the folder, or spelt otherwise
            return known.get(str(real), real)
    return None


def _searches(
    root: Path, annotation: Annotation, stated: PurePosixPath
) -> Iterator[tuple[Place, str]]:
    place = place_in(root, annotation.file)
    if annotation.shares_file:
        inner = place_of(stated.parts[:-1])
        split = inner.split or label_split(root, annotation)
        yield Place(split, place.folders + inner.folders, False), stated.name
        if inner.folders and (stated.is_absolute() or ":" in stated.parts[0]):
            yield place._replace(split=split), stated.name
        return
    # The label file's own name comes first: renaming both files leaves the stated name stale.
    stem = annotation.file.stem
    yield place, stated.name if caseless(stated.stem) == caseless(stem) else stem
    if stated.name:
        yield place, stated.name


def pair_masks(root: Path, pictures: list[Path], problems: list[Problem]) -> list[Pair]:
    masks = _masks_among(root, pictures)
    index = _ImageIndex(root, (path for path in pictures if masks and path not in masks))
    pairs = []
    for mask in (path for path in pictures if path in masks and not mask_beside(path)):
        with noting(problems, mask):
            if found := index.find(mask, place_in(root, mask), mask.name):
                pairs.append(Pair(found[0], mask, found[1]))
            else:
                fix = "Give the image the same name as its mask."
                problems.append(Problem(mask, "a mask without an image, so it is unused", fix))
    return pairs


def _masks_among(root: Path, pictures: list[Path]) -> set[Path]:
    """By their folder, else by their name, else as the lossless twins of JPEG images."""
    masks = {path for path in pictures if place_in(root, path).holds_labels}
    if len(masks) == len(pictures):
        masks = set()
    # An image may have such a word in its name too (ann_1 for annealed), but its mask has more.
    counts = {path: count_label_words(path.stem) for path in pictures if path not in masks}
    twins = defaultdict(set)
    for path, count in counts.items() if any(counts.values()) else []:
        twins[core(path.stem)].add(count)
    has_folder = bool(masks)
    for path in (path for path, count in counts.items() if count):
        among = twins[core(path.stem)]
        if counts[path] > min(among) or (len(among) == 1 and not has_folder):
            masks.add(path)
    if masks:
        return masks
    jpegs = {
        path.with_suffix("") for path in pictures if caseless(path.suffix) in (".jpg", ".jpeg")
    }
    return {p for p in pictures if caseless(p.suffix) == ".png" and p.with_suffix("") in jpegs}
