"""Reading Pascal VOC's XML."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from mmmetallo.labels.formats.text_files import check_object_count, well_formed
from mmmetallo.labels.regions import bounds, coordinates
from mmmetallo.labels.shapes import Annotation, Shape, class_name, has_area, stated_size

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc(path: Path, root: Element) -> Annotation:
    with well_formed(path, "<size>"):
        size = stated_size(_text(root, "size/height"), _text(root, "size/width"))
    annotation = Annotation(path, "voc", _text(root, "filename"), size)
    # LabelImg, CVAT and other tools write the edges of pixels, from 0.
    is_original = bool(re.search(r"VOC ?20\d\d", _text(root, "source/database")))
    objects = root.findall("{*}object")
    check_object_count(path, len(objects))
    for number, element in enumerate(objects, 1):
        with well_formed(path, f"object {number}"):
            annotation.shapes.append(_shape(element, is_original))
    return annotation


def _shape(element: Element, is_original: bool) -> Shape:
    corners = [_text(element, f"bndbox/{corner}") for corner in _CORNERS]
    if not all(corners):
        raise KeyError(f"<bndbox> with {', '.join(_CORNERS)}")
    x1, y1, x2, y2 = box = bounds(coordinates(corners))
    if is_original and has_area(box):
        box = x1 - 1, y1 - 1, x2, y2  # it counts pixels from 1, and includes the last
    difficult = _text(element, "difficult").lower() in ("1", "true")
    return Shape(class_name(_text(element, "name")), box, difficult=difficult)


def _text(element: Element, path: str) -> str:
    return element.findtext("{*}" + path.replace("/", "/{*}"), "").strip()
