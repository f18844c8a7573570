"""Telling whether drawn shapes label a whole image, or only samples of it."""

from dataclasses import replace

from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.names import BACKGROUND, IGNORE, class_key
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.shapes import Annotation, Shape


def settle_coverage(
    annotations: list[Annotation], declared: Declaration, problems: list[Problem]
) -> Declaration:
    """Fill in `partial`. Where that holds, the strokes join the shapes, on top of them."""
    if declared.partial is None and not declared.marks_objects:
        strokes = sum(len(own.strokes) for own in annotations)
        if strokes > sum(len(own.shapes) for own in annotations):
            declared = replace(declared, partial=True)
        elif files := [own.file for own in annotations if _samples_background(own, declared)]:
            message = "the background is drawn too, so what is not drawn counts as unlabelled"
            fix = "Declare `partial: true` to confirm it, or `partial: false` if it is background."
            problems.append(Problem(files[0], message, fix))
            declared = replace(declared, partial=True)
    if not declared.partial:
        return declared
    used = {problem for own in annotations for problem in own.strokes}
    problems[:] = [problem for problem in problems if problem not in used]
    for own in annotations:
        own.shapes, own.strokes = [*own.shapes, *own.strokes.values()], {}
    return replace(declared, marks=declared.marks or "classes")


def _samples_background(annotation: Annotation, declared: Declaration) -> bool:
    """Whether the background is drawn by name beside the objects, where it erases none."""
    keys = class_key(declared.background), class_key(BACKGROUND), class_key(IGNORE)
    objects = [shape for shape in annotation.shapes if class_key(shape.name) not in keys]
    return any(
        not any(_holds_centre(each, shape) for each in objects)
        for shape in annotation.shapes
        if shape.name != BACKGROUND and class_key(shape.name) in keys[:2]
    )


def _holds_centre(outer: Shape, inner: Shape) -> bool:
    (left, top, right, bottom), (x1, y1, x2, y2) = outer.box, inner.box
    return left <= (x1 + x2) / 2 <= right and top <= (y1 + y2) / 2 <= bottom
