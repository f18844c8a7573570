"""Labels given as drawn objects, in the form that LabelMe, COCO and VOC all come to."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmmetallo.labels.regions import Box, Polygon, Region, Window

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Shape:
    name: str  # of its class, as the file spells it
    box: Box
    parts: tuple[Region, ...] = ()  # none where only the box was drawn
    holes: tuple[Region, ...] = ()
    difficult: bool = False  # VOC's flag, or a COCO crowd

    def fill(self, size: tuple[int, int]) -> tuple[Window, np.ndarray]:
        """A window around the shape within the image, and which of its pixels are covered."""
        parts = self.parts or (Polygon.of_box(self.box),)
        x1, y1, x2, y2 = clip(enclose(part.box for part in parts), size)
        window = math.floor(x1), math.floor(y1), math.ceil(x2), math.ceil(y2)
        covered = parts[0].fill(window)
        for part in parts[1:]:
            covered |= part.fill(window)
        for hole in self.holes:  # each in its own window, as a network has thousands
            (left, top, _, _), cut = Shape("", hole.box, (hole,)).fill(size)
            near = covered[max(top - window[1], 0) :, max(left - window[0], 0) :]
            cut = cut[max(window[1] - top, 0) :, max(window[0] - left, 0) :]
            height, width = np.minimum(near.shape, cut.shape)
            near[:height, :width] &= ~cut[:height, :width]
        return window, covered


@dataclass
class Annotation:
    """What a label file says of one image."""

    file: Path
    format: str
    image_name: str  # as stated, which may be stale or empty
    size: tuple[int, int] | None  # as stated
    shapes: list[Shape] = field(default_factory=list)
    embeds_image: bool = False


@dataclass(frozen=True)
class ShapeLabels:
    path: Path
    shapes: tuple[Shape, ...]

    def names(self) -> list[str]:
        return [shape.name for shape in self.shapes]

    def paint(self, size: tuple[int, int], indices: dict[str, int]) -> np.ndarray:
        """Later shapes cover earlier ones, as in LabelMe."""
        mask = np.zeros(size, np.uint8)
        for shape in self.shapes:
            (left, top, right, bottom), covered = shape.fill(size)
            mask[top:bottom, left:right][covered] = indices[shape.name]
        return mask


def enclose(boxes: Iterable[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def clip(box: Box, size: tuple[int, int]) -> Box:
    height, width = size
    x1, y1, x2, y2 = (max(side, 0) for side in box)
    return min(x1, width), min(y1, height), min(x2, width), min(y2, height)


def has_area(box: Box) -> bool:
    return box[2] > box[0] and box[3] > box[1]


def class_name(entry: object) -> str:
    if not isinstance(entry, str | int) or not str(entry).strip():
        raise ValueError("its class has no name")
    if _CONTROL_CHARACTER.search(str(entry)):
        raise ValueError(f"its class {entry!r} has a control character")
    return str(entry)


def stated_size(height: str | float | None, width: str | float | None) -> tuple[int, int] | None:
    """None where a tool left the size out, or wrote 0 for it."""
    size = int(float(height or 0)), int(float(width or 0))
    return size if min(size) > 0 else None
