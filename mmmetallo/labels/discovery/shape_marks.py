"""Telling whether drawn shapes are meant as boxes, as regions or as objects that touch."""

from contextlib import suppress

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.labels.discovery.fitting import Fit
from mmmetallo.labels.objects import objects_of, touching
from mmmetallo.labels.shapes import Annotation, ShapeLabels

_LOOKED_AT = 12  # images
_LEAST_TOUCHING = 8  # fewer may be a region that was drawn in parts
_TOUCHING_SHARE = 0.25


def mostly_boxes(fits: list[Fit]) -> bool:
    """COCO is the format of detectors, so its outlines count as boxes too."""
    for_boxes = [
        not shape.parts or fit.labels.format == "coco"
        for fit in fits
        if isinstance(fit.labels, Annotation)
        for shape in fit.labels.shapes
    ]
    return 2 * sum(for_boxes) > len(for_boxes)


def often_touch(fits: list[Fit], indices: dict[str, int]) -> bool:
    """Whether so many outlines touch one of their class that a class mask would miscount them."""
    if mostly_boxes(fits):
        return False
    drawn = [(fit.labels, fit.frame) for fit in fits if isinstance(fit.labels, Annotation)]
    drawn = [(labels, frame) for labels, frame in drawn if labels.shapes]
    touches = [np.zeros(0, bool)]
    for labels, frame in drawn[:: len(drawn) // _LOOKED_AT + 1]:
        with suppress(InputError):  # it is reported where the labels are used
            numbered = ShapeLabels(labels.file, tuple(labels.shapes)).number(frame, indices)
            touches.append(touching(*objects_of(numbered)))
    found = np.concatenate(touches)
    return bool(found.sum() >= max(_LEAST_TOUCHING, _TOUCHING_SHARE * len(found)))
