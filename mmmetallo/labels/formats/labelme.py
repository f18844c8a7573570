"""Reading LabelMe's JSON, and X-AnyLabeling's form of it."""

import base64
import math
from pathlib import Path
from typing import NamedTuple

from mmmetallo.labels.formats.text_files import check_object_count, read_json, well_formed
from mmmetallo.labels.names import BACKGROUND
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.regions import Bitmap, Polygon, Region, Stroke, bounds, coordinates
from mmmetallo.labels.shapes import Annotation, Shape, class_name, enclose, stated_size


class _Drawn(NamedTuple):
    region: Region
    is_box: bool
    difficult: bool


def read_labelme(path: Path, content: dict, problems: list[Problem]) -> Annotation:
    with well_formed(path, "the file"):
        size = stated_size(content.get("imageHeight"), content.get("imageWidth"))
        entries = content["shapes"]
        if not isinstance(entries, list):
            raise ValueError("`shapes` is no list")
    check_object_count(path, len(entries))

    groups: dict[tuple[object, str], list[_Drawn]] = {}
    strokes: dict[Problem, Shape] = {}
    for number, entry in enumerate(entries, 1):
        with well_formed(path, f"shape {number}"):
            name, kind = class_name(entry["label"]), entry.get("shape_type") or "polygon"
            if (region := _region(kind, entry)) is None:
                message = f"shape {number} ({name!r}), a {len(entry['points'])}-point {kind},"
                fix = "Draw it as a polygon, rectangle or circle."
                problems.append(Problem(path, f"{message} encloses nothing and is unused", fix))
                if kind in ("point", "line", "linestrip") and entry["points"]:
                    strokes[problems[-1]] = Shape.of(name, Stroke(coordinates(entry["points"])))
                continue
            group = object() if entry.get("group_id") is None else str(entry["group_id"])
            drawn = _Drawn(region, kind == "rectangle", entry.get("difficult") is True)
            groups.setdefault((group, name), []).append(drawn)

    image_name, embeds_image = str(content.get("imagePath") or ""), bool(content.get("imageData"))
    shapes = _shapes(groups)
    return Annotation(path, "labelme", image_name, size, shapes, embeds_image, strokes=strokes)


def embedded_image(path: Path) -> bytes:
    with well_formed(path, "`imageData`"):
        return base64.b64decode(read_json(path)["imageData"])


def _shapes(groups: dict[tuple[object, str], list[_Drawn]]) -> list[Shape]:
    """Shapes of one group and class are one object, and the group's background is its holes."""
    with_object = {group for group, name in groups if name != BACKGROUND}
    shapes = []
    for (group, name), members in groups.items():
        if name == BACKGROUND and group in with_object:
            continue
        parts = tuple(member.region for member in members)
        cut = groups.get((group, BACKGROUND), []) if group in with_object else []
        is_box = len(members) == 1 and members[0].is_box
        box = enclose(part.box for part in parts)
        holes = tuple(hole.region for hole in cut)
        difficult = any(member.difficult for member in members)
        shapes.append(Shape(name, box, () if is_box else parts, holes, difficult))
    return shapes


def _region(kind: str, entry: dict) -> Region | None:
    points = coordinates(entry["points"])
    if kind in ("polygon", "oriented_rectangle", "rotation", "quadrilateral") and len(points) >= 3:
        return Polygon(points)
    if kind == "rectangle" and len(points) >= 2:
        return Polygon.of_box(bounds(points))
    if kind == "circle" and len(points) == 2:
        return Polygon.of_ellipse(points[0], math.dist(*points))
    if kind == "mask" and len(points) == 2 and entry.get("mask"):
        x1, y1, x2, y2 = bounds(points)  # the first pixel and the last
        left, top = round(x1), round(y1)
        box = left, top, left + round(x2 - x1) + 1, top + round(y2 - y1) + 1
        base64.b64decode(entry["mask"])  # damage shows now, not in training
        return Bitmap(box, entry["mask"])
    return None
