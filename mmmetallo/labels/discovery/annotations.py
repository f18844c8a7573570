"""Reading every file of drawn shapes in a folder, each by the format that its content shows."""

from collections.abc import Sequence
from pathlib import Path

from mmmetallo.labels.discovery.layout import is_split_list
from mmmetallo.labels.discovery.pairing import place_in
from mmmetallo.labels.formats import yolo
from mmmetallo.labels.formats.coco import read_coco
from mmmetallo.labels.formats.cvat import read_cvat
from mmmetallo.labels.formats.labelme import read_labelme
from mmmetallo.labels.formats.text_files import read_head, read_json, read_xml
from mmmetallo.labels.formats.via import read_via, via_images, via_images_in_table
from mmmetallo.labels.formats.voc import read_voc
from mmmetallo.labels.problems import Problem, noting
from mmmetallo.labels.shapes import Annotation

_YOLO_FILES = ("data.yaml", "classes.txt", "obj.names")


def read_annotations(
    root: Path, files: list[Path], classes: Sequence[str], problems: list[Problem]
) -> list[Annotation]:
    """`classes` names YOLO's class numbers where no file of its own does."""
    readers = {".json": _in_json, ".xml": _in_xml, ".csv": _in_table}
    annotations = []
    for path in files:
        if reader := readers.get(path.suffix.lower()):
            with noting(problems, path):
                annotations += reader(path, problems)
    return annotations + _in_texts(root, files, classes, problems)


def _in_json(path: Path, problems: list[Problem]) -> list[Annotation]:
    content = read_json(path)
    keys = content.keys() if isinstance(content, dict) else set()
    if "shapes" in keys or "imagePath" in keys:
        return [read_labelme(path, content, problems)]
    if {"images", "annotations"} <= keys:
        return read_coco(path, content, problems)
    return read_via(path, via_images(content), problems)


def _in_xml(path: Path, problems: list[Problem]) -> list[Annotation]:
    root = read_xml(path)
    if root.tag == "annotations":
        return read_cvat(path, root, problems)
    return [read_voc(path, root)] if root.tag.rpartition("}")[2] == "annotation" else []


def _in_table(path: Path, problems: list[Problem]) -> list[Annotation]:
    return read_via(path, via_images_in_table(path), problems)


def _in_texts(
    root: Path, files: list[Path], classes: Sequence[str], problems: list[Problem]
) -> list[Annotation]:
    label_files = _yolo_files(root, files)
    if not label_files:
        return []
    names = {}
    for path in filter(yolo.may_name_classes, files):
        with noting(problems, path):
            if found := yolo.read_names(path):
                names[path.parent] = found
    only = next(iter(names.values())) if len(names) == 1 else yolo.names_in_order(classes)
    annotations = []
    for path in label_files:
        nearest = next((names[folder] for folder in path.parents if folder in names), only)
        with noting(problems, path):
            annotations.append(yolo.read_yolo(path, nearest))
    return annotations


def _yolo_files(root: Path, files: list[Path]) -> list[Path]:
    """Not every text file: microscopes write theirs beside the images too."""
    texts = [path for path in files if path.suffix.lower() == ".txt"]
    texts = [path for path in texts if not (is_split_list(path) or yolo.may_name_classes(path))]
    if not texts:
        return []
    sure = set(filter(yolo.looks_like_yolo, texts))
    if not sure and not any(path.name in _YOLO_FILES for path in files):
        return []
    stems = {path.stem for path in files if path.suffix.lower() != ".txt"}
    return [
        path
        for path in texts
        if path in sure
        or (path.stem in stems and (place_in(root, path).holds_labels or _is_blank(path)))
    ]


def _is_blank(path: Path) -> bool:
    return not read_head(path).strip()
