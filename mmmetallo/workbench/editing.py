"""The tools that correct a result. Each takes a result and a gesture, and returns a new result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.labels.objects import number_regions, objects_of
from mmmetallo.labels.tracings import grown
from mmmetallo.tasks import Boxes, Instances, Masks, Result
from mmmetallo.workbench.gesture import Gesture, Window

_NOTHING_THERE = "There is no object there. Click on one."
_NOTHING_SPLIT = "Nothing was split. Draw right across an object, from one side to the other."
_NOTHING_JOINED = "Nothing was joined. Draw from inside one object into another of its class."


def brush_mask(found: Masks, gesture: Gesture) -> Masks:
    mask = found.mask.copy()
    window, covered = gesture.cover(mask.shape)
    mask[window][covered] = gesture.index
    return replace(found, mask=mask)


def remove_regions(found: Masks, gesture: Gesture) -> Masks:
    return replace(found, mask=remove_objects(_regions(found), gesture).mask)


def split_region(found: Masks, gesture: Gesture) -> Masks:
    """In a mask, only a line of matrix keeps two particles apart."""
    parted = brush_mask(found, replace(gesture, width=1, index=0))
    if len(_regions(parted).classes) <= len(_regions(found).classes):
        raise InputError(_NOTHING_SPLIT)
    return parted


def join_regions(found: Masks, gesture: Gesture) -> Masks:
    return replace(found, mask=join_objects(_regions(found), gesture).mask)


def brush_objects(found: Instances, gesture: Gesture) -> Instances:
    """Extend the object in which the stroke begins or, outside all of its class, begin one."""
    ids, classes, number = found.ids.copy(), found.classes, gesture.start_in(found.ids)
    if not gesture.index:
        number = 0
    elif not number or classes[number - 1] != gesture.index - 1:
        classes, number = np.r_[classes, gesture.index - 1], len(classes) + 1
    window, covered = gesture.cover(ids.shape)
    ids[window][covered] = number
    return _renumbered(found, ids, classes)


def remove_objects(found: Instances, gesture: Gesture) -> Instances:
    if not (touched := _touched(found.ids, gesture)):
        raise InputError(_NOTHING_THERE)
    return _renumbered(found, found.ids * ~np.isin(found.ids, touched), found.classes)


def split_objects(found: Instances, gesture: Gesture) -> Instances:
    ids, classes, line = found.ids.copy(), list(found.classes), _line(gesture, found.ids.shape)
    for number in _touched(ids, gesture):
        window = _around(found.ids == number)
        own = found.ids[window] == number
        count, pieces = cv2.connectedComponents((own & ~line[window]).view(np.uint8))
        if count > cv2.connectedComponents(own.view(np.uint8))[0]:
            ids[window][own] = grown(pieces)[own] + len(classes)
            classes += [found.classes[number - 1]] * (count - 1)
    if len(classes) == len(found.classes):
        raise InputError(_NOTHING_SPLIT)
    return _renumbered(found, ids, np.array(classes))


def join_objects(found: Instances, gesture: Gesture) -> Instances:
    """Make one object of those that the line meets, and fill the gaps that it crosses."""
    touched = _touched(found.ids, gesture)
    if len(touched) < 2 or len({found.classes[number - 1] for number in touched}) > 1:
        raise InputError(_NOTHING_JOINED)
    ids, line = found.ids.copy(), _line(gesture, found.ids.shape)
    window = _around(np.isin(ids, touched))
    near = ids[window]
    bridge = line[window] & (near == 0)
    # A gap's pixel is as far from its two nearest objects, together, as the gap is wide there.
    nearest = second = np.full(near.shape, np.inf, np.float32)
    for number in touched:
        distance = cv2.distanceTransform((near != number).view(np.uint8), cv2.DIST_L2, 5)
        second = np.minimum(second, np.maximum(nearest, distance))
        nearest = np.minimum(nearest, distance)
    widths = nearest + second
    crossed = np.median(widths[bridge]) + 1 if bridge.any() else 0
    is_gap = (near == 0) & (widths <= crossed)
    near[np.isin(near, touched) | is_gap | bridge] = touched[0]
    return _renumbered(found, ids, found.classes)


def add_box(found: Boxes, gesture: Gesture) -> Boxes:
    corners = gesture.points[[0, -1]].round(2)
    box = np.concatenate([corners.min(0), corners.max(0)])
    if not gesture.index or (box[2:] - box[:2]).min() < 1:
        raise InputError("Choose a class, and drag from one corner of the object to the other.")
    return replace(
        found,
        boxes=np.vstack([found.boxes, box]),
        box_classes=np.r_[found.box_classes, gesture.index - 1],
        scores=np.r_[found.scores, np.nan],
    )


def remove_box(found: Boxes, gesture: Gesture) -> Boxes:
    """Of the boxes around the first point, the smallest."""
    point, starts, ends = gesture.points[0], found.boxes[:, :2], found.boxes[:, 2:]
    is_around = ((starts <= point) & (point <= ends)).all(1)
    if not is_around.any():
        raise InputError(_NOTHING_THERE)
    areas = np.where(is_around, (ends - starts).prod(1), np.inf)
    kept = np.arange(len(areas)) != areas.argmin()
    boxes, classes, scores = found.boxes[kept], found.box_classes[kept], found.scores[kept]
    return replace(found, boxes=boxes, box_classes=classes, scores=scores)


def _regions(found: Masks) -> Instances:
    return Instances(*objects_of(number_regions(found.mask)))


def _line(gesture: Gesture, size: tuple[int, ...]) -> np.ndarray:
    """Its path, one pixel wide, in an image of this size."""
    line = np.zeros(size, bool)
    window, covered = replace(gesture, width=1).cover(size)
    line[window] = covered
    return line


def _touched(ids: np.ndarray, gesture: Gesture) -> list[int]:
    window, covered = replace(gesture, width=1).cover(ids.shape)
    return [number for number in np.unique(ids[window][covered]).tolist() if number]


def _around(inside: np.ndarray) -> Window:
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    return np.s_[top : top + height, left : left + width]


def _renumbered(found: Instances, ids: np.ndarray, classes: np.ndarray) -> Instances:
    ids, classes = objects_of((ids, np.r_[0, classes + 1].astype(np.uint8)))
    return replace(found, ids=ids, classes=classes)


TOOLS: dict[str, dict[str, Callable[[Any, Gesture], Result]]] = {
    Masks.task: {
        "brush": brush_mask,
        "remove": remove_regions,
        "split": split_region,
        "join": join_regions,
    },
    Instances.task: {
        "brush": brush_objects,
        "remove": remove_objects,
        "split": split_objects,
        "join": join_objects,
    },
    Boxes.task: {"box": add_box, "remove": remove_box},
}
