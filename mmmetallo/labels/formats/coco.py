"""Reading COCO's JSON: boxes, polygons, run lengths and crowds."""

import math
from pathlib import Path

import numpy as np

from mmmetallo.labels.formats.text_files import check_object_count, well_formed
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.regions import Polygon, Region, Runs, bounds, coordinates
from mmmetallo.labels.shapes import Annotation, Shape, class_name, enclose, has_area, stated_size


def read_coco(path: Path, content: dict, problems: list[Problem]) -> list[Annotation]:
    with well_formed(path, "`categories`"):
        names = {id_: class_name(entry["name"]) for id_, entry in _by_id(content["categories"])}
    with well_formed(path, "`images`"):
        images = {
            id_: Annotation(
                path,
                "coco",
                str(entry["file_name"]),
                stated_size(entry.get("height"), entry.get("width")),
            )
            for id_, entry in _by_id(content["images"])
        }
    with well_formed(path, "the file"):
        entries = list(content["annotations"])
        has_crowds = _has_crowds(entries)
    for number, entry in enumerate(entries, 1):
        with well_formed(path, f"annotation {number}"):
            category, image_id = str(entry["category_id"]), str(entry["image_id"])
            if category not in names:
                raise ValueError(f"no category has the id {category}")
            if image_id not in images:
                message = f"annotation {number} is unused, as no image has the id {image_id}"
                problems.append(Problem(path, message, "Add the image to `images`."))
                continue
            image = images[image_id]
            image.shapes.append(_shape(names[category], entry, image, has_crowds))
            check_object_count(path, len(image.shapes))
    return list(images.values())


def _has_crowds(entries: list) -> bool:
    """CVAT sets `iscrowd` on whatever it stores as run lengths, and each of those is one object.

    Its files show by the attribute `occluded`, or else by having nothing but crowds.
    """
    sound = [entry for entry in entries if isinstance(entry, dict)]
    attributes = (entry.get("attributes") for entry in sound)
    is_cvat = any(isinstance(own, dict) and "occluded" in own for own in attributes)
    return not is_cvat and not all(entry.get("iscrowd") for entry in sound)


def _by_id(entries: list[dict]) -> list[tuple[str, dict]]:
    found: dict[str, dict] = {}
    for entry in entries:
        if found.setdefault(str(entry["id"]), entry) != entry:
            raise ValueError(f"the id {entry['id']} is given twice")
    return list(found.items())


def _shape(name: str, entry: dict, image: Annotation, has_crowds: bool) -> Shape:
    parts = _parts(entry.get("segmentation") or [], image)
    corner, extent = coordinates(entry.get("bbox") or [0] * 4)
    box = bounds(np.array([corner, corner + extent]))
    if parts and not has_area(box):
        box = enclose(part.box for part in parts)
    attributes = entry["attributes"] if isinstance(entry.get("attributes"), dict) else {}
    is_crowd = attributes.get("is_crowd") is True or (has_crowds and int(entry.get("iscrowd") or 0))
    difficult = bool(is_crowd or int(entry.get("ignore") or 0))
    if not parts and (turn := math.radians(float(attributes.get("rotation") or 0) % 360)):
        return Shape.of(name, Polygon.of_box(box).turned(corner + extent / 2, turn), difficult)
    return Shape(name, box, parts, difficult=difficult)


def _parts(segmentation: list | dict, image: Annotation) -> tuple[Region, ...]:
    if isinstance(segmentation, dict):
        height, width = map(int, segmentation["size"])
        counts = segmentation["counts"]
        lengths = np.array(_uncompress(counts) if isinstance(counts, str) else counts, np.int64)
        fits = height > 0 and sum(lengths.tolist()) == height * width and lengths.min() >= 0
        image.size = image.size or (height, width)
        if not fits or image.size != (height, width):
            raise ValueError("its run lengths do not fill the image")
        return (Runs(lengths, height),)
    if segmentation and not isinstance(segmentation[0], list):  # one polygon, not nested
        segmentation = [segmentation]
    return tuple(Polygon(points) for points in map(coordinates, segmentation) if len(points) >= 3)


def _uncompress(text: str) -> list[int]:
    """COCO's string form: signed numbers, five bits a character, each relative to two before."""
    lengths: list[int] = []
    number = shift = 0
    for code in (ord(character) - 48 for character in text):
        number |= (code & 31) << shift
        shift += 5
        if shift > 60:
            raise ValueError("a run length is absurdly large")
        if not code & 32:
            number -= (code >> 4 & 1) << shift
            lengths.append(number + (lengths[-2] if len(lengths) > 2 else 0))
            number = shift = 0
    return lengths
