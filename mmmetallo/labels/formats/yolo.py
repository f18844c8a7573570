"""Reading YOLO's text files, of boxes or polygons, and the files that name their classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmmetallo.labels.formats.text_files import (
    MAX_XML_BYTES,
    check_object_count,
    read_head,
    read_text,
    read_yaml,
    well_formed,
)
from mmmetallo.labels.regions import Polygon, bounds, coordinates
from mmmetallo.labels.shapes import Annotation, Shape, class_name

_FRACTION = r"-?(?:[01](?:\.\d*)?|\.\d+|\d(?:\.\d+)?[eE]-\d+|[01]\.0+[eE]\+0+)"
_OBJECT_LINE = re.compile(rf"^[ \t]*\d+(\.0+)?([ \t]+{_FRACTION}){{4}}\s", re.MULTILINE)
_MOST_OVERHANG = 0.5  # of the image; more means that the numbers are pixels


@dataclass(frozen=True)
class Names:
    by_index: dict[int, str]
    has_keypoints: bool = False  # which follow the box, and would pass for a polygon


def looks_like_yolo(path: Path) -> bool:
    """Whether a line near its top is a class number and four fractions."""
    return bool(_OBJECT_LINE.search(read_head(path) + "\n"))


def may_name_classes(path: Path) -> bool:
    name = path.name.lower()
    return name == "classes.txt" or name.endswith((".names", ".labels", ".yaml", ".yml"))


def read_names(path: Path) -> Names | None:
    """From data.yaml, classes.txt or obj.names. None for a YAML file of another kind."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return names_in_order([line for line in read_text(path).splitlines() if line.strip()])
    content = read_yaml(path)
    if not isinstance(content, dict) or "names" not in content:
        return None
    with well_formed(path, "`names`"):
        names = content["names"]
        if isinstance(names, str):
            raise ValueError("it is no list")
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return Names({int(k): class_name(name) for k, name in pairs}, "kpt_shape" in content)


def names_in_order(names: Sequence[str]) -> Names:
    return Names({index: name.strip() for index, name in enumerate(names)})


def read_yolo(path: Path, names: Names) -> Annotation:
    """The coordinates stay fractions of the image, whose size the file does not tell."""
    lines = read_text(path, MAX_XML_BYTES).splitlines()
    check_object_count(path, len(lines))
    annotation = Annotation(path, "yolo", "", None, is_relative=True)
    for number, line in enumerate(lines, 1):
        if numbers := line.partition("#")[0].split():
            with well_formed(path, f"line {number}"):
                annotation.shapes.append(_shape(numbers, names))
    return annotation


def _shape(numbers: list[str], names: Names) -> Shape:
    index, *rest = map(float, numbers)
    if index < 0 or not index.is_integer() or len(rest) < 4:
        raise ValueError("it is not a class number and at least four fractions")
    if names.by_index and index not in names.by_index:
        raise ValueError(f"class {index:g} is not among the {len(names.by_index)} that are named")
    name = class_name(names.by_index.get(int(index), f"class {index:g}"))
    # A last, odd number is a model's confidence.
    points = coordinates(rest[: 4 if names.has_keypoints else len(rest) // 2 * 2])
    if np.abs(points - 0.5).max() > 0.5 + _MOST_OVERHANG:
        raise ValueError("its numbers are not fractions of the image's width and height")
    if len(points) > 2:
        return Shape.of(name, Polygon(points))
    centre, extent = points
    return Shape(name, bounds(np.array([centre - extent / 2, centre + extent / 2])))
