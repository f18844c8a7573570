"""A field's LabelMe file: written for a person to correct, and read back in the model's place."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels import Problem, Sample
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.discovery.shape_classes import settle_shape_classes
from mmmetallo.labels.formats.labelme import read_labelme
from mmmetallo.labels.formats.labelme_writer import polygons
from mmmetallo.labels.formats.text_files import read_json
from mmmetallo.labels.names import class_key
from mmmetallo.labels.problems import LabelError
from mmmetallo.labels.shapes import ShapeLabels
from mmmetallo.tasks import TASKS

MAX_LABELME_OBJECTS = 20_000  # far past what anyone corrects by hand


def shapes_of(seen: Observation, classes: list[str]) -> list[dict]:
    """The result as LabelMe shapes. Those of unmeasured areas come last, to cover the rest."""
    shapes, valid = seen.found.shapes(classes), seen.picture.valid
    if valid is not None:
        shapes += polygons(~valid * np.uint8(IGNORED), classes, first_group=len(shapes) + 1)
    return shapes


def digest_of(shapes: list[dict]) -> str:
    """A digest that stays the same when LabelMe saves the shapes again in its own layout."""
    digest = hashlib.sha256()
    for shape in shapes:
        kind = shape.get("shape_type") or "polygon"
        digest.update(f"{shape['label']} {kind} {shape.get('group_id')}".encode())
        digest.update(np.round(np.array(shape["points"], float), 2).tobytes())
    return digest.hexdigest()


def shapes_digest(file: Path) -> str | None:
    with suppress(InputError, ValueError, KeyError, TypeError):  # reading it will name the fault
        return digest_of(read_json(file)["shapes"])
    return None


def relinked(file: Path, picture_name: str, size: tuple[int, ...], added: list[dict]) -> bytes:
    """A person's file, pointing to this picture and with these shapes. Untouched if it has both."""
    content = read_json(file)
    link = {"imagePath": picture_name, "imageHeight": size[0], "imageWidth": size[1]}
    drawn = [shape["points"] for shape in content["shapes"]]
    added = [shape for shape in added if shape["points"] not in drawn]
    if link.items() <= content.items() and not added:
        return file.read_bytes()
    content["shapes"] += added
    return json.dumps(content | link | {"imageData": None}).encode()


def read_correction(
    file: Path, field: Field, method: dict[str, Any], earlier: dict[str, Any]
) -> Observation:
    """The labels as a result of `method`. They were drawn on a result of the `earlier` method."""
    task, classes = TASKS[method["task"]], tuple(method["classes"])
    if task.has_outlines and not TASKS[earlier["task"]].has_outlines:
        fix = "Use a detector, or `mmmetallo review --reset`."
        raise LabelError(file, "it holds boxes, and this model gives outlines", fix)
    problems: list[Problem] = []
    drawn = read_labelme(file, read_json(file), problems)
    if len(classes) == len(earlier["classes"]) == 1:  # the one class, under another model's name
        was = class_key(earlier["classes"][0])
        drawn.shapes = [
            replace(shape, name=classes[0]) if class_key(shape.name) == was else shape
            for shape in drawn.shapes
        ]
    indices = settle_shape_classes([drawn], Declaration(file, classes=classes), problems)[1]
    for problem in (problem for problem in problems if problem.fatal):
        raise LabelError(file, problem.message, f"The model's classes are {', '.join(classes)}.")

    frame = field.read().frame
    height, width = drawn.size or frame.shape[:2]
    if width != frame.shape[1] or height > len(frame):
        fix = "Draw it on the picture that lies beside it."
        raise LabelError(file, f"it was drawn on an image of {width}x{height} pixels", fix)
    # Rows that the person never saw cannot be counted as empty.
    field = replace(field, bar_rows=max(field.bar_rows or 0, len(frame) - height))
    labels = ShapeLabels(file, tuple(drawn.shapes), are_objects=task.marks == "objects")
    sample = Sample(field, labels, indices, frame.shape[:2])
    picture, found = field.picture_of(frame), task.of_labels(sample)
    if (valid := sample.read_valid()) is None:
        return Observation(picture, found)
    return Observation(picture._replace(valid=valid), found.within(valid))
