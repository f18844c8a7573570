"""Reading the VGG Image Annotator, versions 1 and 2: projects, JSON exports and CSV exports."""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.labels.formats.text_files import check_object_count, read_table, well_formed
from mmmetallo.labels.names import class_key
from mmmetallo.labels.problems import LabelError, Problem
from mmmetallo.labels.regions import Polygon, bounds, coordinates
from mmmetallo.labels.shapes import Annotation, Shape, class_name

_CLASS_ATTRIBUTES = ("class", "label", "category", "phase", "type", "name")
_UNNAMED = "object"


def via_images(content: Any) -> list[dict]:
    """The entries for images in a project or an export; none for any other JSON."""
    if isinstance(content, dict):
        content = content.get("_via_img_metadata", content)
    entries = list(content.values()) if isinstance(content, dict) else content
    is_via = isinstance(entries, list) and all(
        isinstance(entry, dict) and {"filename", "regions"} <= entry.keys() for entry in entries
    )
    return entries if is_via else []


def via_images_in_table(path: Path) -> list[dict]:
    """The same from a CSV export, which has a row for each region."""
    regions: dict[str, list[dict]] = defaultdict(list)
    for line, row in read_table(path, "region_shape_attributes"):
        with well_formed(path, f"line {line}"):
            own = regions[row.get("#filename") or row["filename"]]
            if shape := json.loads(row["region_shape_attributes"] or "{}"):
                attributes = json.loads(row["region_attributes"] or "{}")
                own.append({"shape_attributes": shape, "region_attributes": attributes})
    return [{"filename": name, "regions": own} for name, own in regions.items()]


def read_via(path: Path, images: list[dict], problems: list[Problem]) -> list[Annotation]:
    with well_formed(path, "`regions`"):
        regions = [_listed(image["regions"]) for image in images]
        attribute = _class_attribute(path, [region for own in regions for region in own])
    annotations = []
    for image, own in zip(images, regions, strict=True):
        check_object_count(path, len(own))
        annotation = Annotation(path, "via", str(image["filename"]), None)
        for number, region in enumerate(own, 1):
            where = f"region {number} of {annotation.image_name}"
            with well_formed(path, where):
                name = _chosen(region.get("region_attributes", {}).get(attribute)) or _UNNAMED
                if shape := _shape(class_name(name), region["shape_attributes"]):
                    annotation.shapes.append(shape)
                else:
                    fix = "Draw it as a polygon, rectangle, circle or ellipse."
                    problems.append(Problem(path, f"{where} encloses nothing and is unused", fix))
        annotations.append(annotation)
    if empty := [image["filename"] for image, own in zip(images, regions, strict=True) if not own]:
        message = f"{len(empty)} image(s) without regions, such as {empty[0]}, count as clean"
        problems.append(Problem(path, message, "Remove from the project those not yet labelled."))
    if attribute and any(shape.name == _UNNAMED for own in annotations for shape in own.shapes):
        message = f"regions without a value for {attribute!r} form the class {_UNNAMED!r}"
        problems.append(Problem(path, message, "Give each region its class."))
    return annotations


def _listed(regions: list | dict) -> list[dict]:
    """Version 1 keeps them by number."""
    return [own for own in (regions.values() if isinstance(regions, dict) else regions) if own]


def _class_attribute(path: Path, regions: list[dict]) -> str | None:
    """VIA has no classes, only attributes that the user names."""
    used = {
        key
        for region in regions
        for key, entry in region.get("region_attributes", {}).items()
        if _chosen(entry)
    }
    by_key = {class_key(key): key for key in used}
    usual = next((by_key[key] for key in _CLASS_ATTRIBUTES if key in by_key), None)
    if usual or len(used) < 2:
        return usual or next(iter(used), None)
    message = f"any of the attributes {', '.join(map(repr, sorted(used)))} may be the class"
    raise LabelError(path, message, "Rename the one that is to `class`.")


def _chosen(entry: Any) -> str:
    """The text of an attribute, or the options ticked in it."""
    if isinstance(entry, dict):
        return " + ".join(sorted(option for option, is_ticked in entry.items() if is_ticked))
    return "" if entry is None else str(entry).strip()


def _shape(name: str, drawn: dict) -> Shape | None:
    kind = drawn["name"]
    if kind == "rect":
        corner, extent = coordinates([drawn[key] for key in ("x", "y", "width", "height")])
        return Shape(name, bounds(np.array([corner, corner + extent])))
    if kind in ("circle", "ellipse"):
        keys = ("cx", "cy", "r", "r") if kind == "circle" else ("cx", "cy", "rx", "ry")
        centre, radii = coordinates([drawn[key] for key in keys])
        return Shape.of(name, Polygon.of_ellipse(centre, radii, float(drawn.get("theta", 0))))
    if kind in ("polygon", "polyline"):
        points = coordinates(list(zip(drawn["all_points_x"], drawn["all_points_y"], strict=True)))
        if len(points) >= 3 and (kind == "polygon" or math.dist(points[0], points[-1]) <= 2):
            return Shape.of(name, Polygon(points))
    return None
