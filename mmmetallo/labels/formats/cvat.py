"""Reading CVAT's XML for images: boxes, polygons, ellipses and brush masks."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from mmmetallo.labels.formats.text_files import check_object_count, well_formed
from mmmetallo.labels.problems import LabelError, Problem
from mmmetallo.labels.regions import Patch, Polygon, Region, Runs, bounds, coordinates
from mmmetallo.labels.shapes import Annotation, Shape, class_name, enclose, stated_size


def read_cvat(path: Path, root: Element, problems: list[Problem]) -> list[Annotation]:
    if root.find("track") is not None:
        raise LabelError(path, "is CVAT's export for video", "Export it as CVAT for images.")
    return [_annotation(path, image, problems) for image in root.findall("image")]


def _annotation(path: Path, image: Element, problems: list[Problem]) -> Annotation:
    with well_formed(path, f"image {image.get('id')}"):
        # A project keeps each subset's images in a folder of its name.
        file = "/".join(filter(None, [image.get("subset"), image.attrib["name"]]))
        size = stated_size(image.get("height"), image.get("width"))
        drawn = [element for element in image if element.tag != "tag"]
        drawn.sort(key=lambda element: int(element.get("z_order", 0)))
    check_object_count(path, len(drawn))

    groups: dict[tuple[object, str], list[tuple[Region, bool]]] = {}
    for element in drawn:
        with well_formed(path, f"a {element.tag} of {file}"):
            name = class_name(element.attrib["label"])
            if (region := _region(element, size)) is None:
                message = f"a {element.tag} ({name!r}) of {file} encloses nothing and is unused"
                problems.append(Problem(path, message, "Draw it as a polygon, box or mask."))
                continue
            is_box = element.tag == "box" and not _turn(element)
            group = int(element.get("group_id", 0)) or object()
            groups.setdefault((group, name), []).append((region, is_box))

    shapes = []
    for (_, name), members in groups.items():
        parts = tuple(region for region, _ in members)
        is_box = len(members) == 1 and members[0][1]
        shapes.append(Shape(name, enclose(part.box for part in parts), () if is_box else parts))
    return Annotation(path, "cvat", file, size, shapes)


def _region(element: Element, size: tuple[int, int] | None) -> Region | None:
    def points(*keys: str) -> np.ndarray:
        return coordinates([element.attrib[key] for key in keys])

    if element.tag == "box":
        corners = points("xtl", "ytl", "xbr", "ybr")
        return Polygon.of_box(bounds(corners)).turned(corners.mean(0), _turn(element))
    if element.tag == "ellipse":
        centre, radii = points("cx", "cy", "rx", "ry")
        return Polygon.of_ellipse(centre, radii, _turn(element))
    if element.tag == "polygon":
        outline = coordinates(re.split("[,;]", element.attrib["points"].strip(" ;")))
        return Polygon(outline) if len(outline) >= 3 else None
    if element.tag == "mask":
        left, top, width, height = map(round, points("left", "top", "width", "height").ravel())
        lengths = [int(length) for length in element.attrib["rle"].split(",")]
        fits = min(lengths) >= 0 and sum(lengths) == width * height and min(width, height) > 0
        if not fits or size is None or width * height > 4 * math.prod(size):
            raise ValueError("its run lengths do not fill its box within the image")
        return Patch(left, top, Runs(np.array(lengths), width))
    return None


def _turn(element: Element) -> float:
    return math.radians(float(element.get("rotation", 0)) % 360)
