"""Labels given as drawn objects, in the one form that all their file formats are read into."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.objects import Numbered, id_areas
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.regions import Box, Polygon, Region, Window

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Shape:
    name: str  # of its class, as the file spells it
    box: Box
    parts: tuple[Region, ...] = ()  # none where only the box was drawn
    holes: tuple[Region, ...] = ()
    difficult: bool = False  # flagged so, or a COCO crowd

    @classmethod
    def of(cls, name: str, region: Region, difficult: bool = False) -> "Shape":
        return cls(name, region.box, (region,), difficult=difficult)

    def stretched(self, size: tuple[int, int]) -> "Shape":
        """A box or polygon in fractions of an image of this size, in its pixels."""
        height, width = size
        # Rounded, so that an edge stored as a fraction of six digits is a whole pixel again.
        x1, y1, x2, y2 = np.multiply(self.box, (width, height) * 2).round(2).tolist()
        outlines = (part.points for part in self.parts if isinstance(part, Polygon))
        parts = tuple(Polygon((points * (width, height)).round(2)) for points in outlines)
        return Shape(self.name, (x1, y1, x2, y2), parts)

    def fill(self, size: tuple[int, int]) -> tuple[Window, np.ndarray]:
        """A window around the shape within the image, and which of its pixels are covered."""
        parts = self.parts or (Polygon.of_box(self.box),)
        x1, y1, x2, y2 = clip(enclose(part.box for part in parts), size)
        window = math.floor(x1), math.floor(y1), math.ceil(x2), math.ceil(y2)
        covered = parts[0].fill(window)
        for part in parts[1:]:
            covered |= part.fill(window)
        for hole in self.holes:  # each in its own window, as a network has thousands
            (left, top, _, _), cut = Shape.of("", hole).fill(size)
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
    is_relative: bool = False  # whether coordinates are fractions of the image's sides
    # Lines and points, each under the warning that it gets unless the set is partly labelled.
    strokes: dict[Problem, Shape] = field(default_factory=dict)

    @property
    def shares_file(self) -> bool:
        """Whether its file is one for many images, whose name thus tells nothing of this one."""
        return self.format in ("coco", "cvat", "via")


@dataclass(frozen=True)
class ShapeLabels:
    path: Path
    shapes: tuple[Shape, ...]
    are_objects: bool = False  # rather than regions, where one class is drawn over another
    is_partial: bool = False  # whether what no shape covers is unlabelled

    def names(self) -> list[str]:
        return [shape.name for shape in self.shapes]

    def paint(self, size: tuple[int, int], indices: dict[str, int]) -> np.ndarray:
        """Later shapes cover earlier ones, as in LabelMe."""
        if self.are_objects:
            ids, index_of = self.number(size, indices)
            return index_of[ids]
        mask = np.full(size, IGNORED * self.is_partial, np.uint8)
        for shape in self.shapes:
            (left, top, right, bottom), covered = shape.fill(size)
            mask[top:bottom, left:right][covered] = indices[shape.name]
        return mask

    def number(self, size: tuple[int, int], indices: dict[str, int]) -> Numbered:
        """Id k + 1 is shape k. One that larger, later objects would mostly hide stays on top."""
        ids, areas = np.zeros(size, np.int32), np.zeros(len(self.shapes) + 1, np.int64)
        for number, shape in enumerate(self.shapes, 1):
            (left, top, right, bottom), covered = shape.fill(size)
            ids[top:bottom, left:right][covered] = number
            areas[number] = np.count_nonzero(covered)
        own = (indices[shape.name] for shape in self.shapes)
        index_of = np.array([IGNORED * self.is_partial, *own], np.uint8)
        is_object = (index_of != 0) & (index_of != IGNORED)
        hidden = np.flatnonzero(is_object & (2 * id_areas(ids, len(areas)) < areas))
        for number in sorted(hidden.tolist(), key=lambda number: -areas[number]):
            (left, top, right, bottom), covered = self.shapes[number - 1].fill(size)
            over = ids[top:bottom, left:right]
            yields = is_object[over] if self.are_objects else index_of[over] == index_of[number]
            over[covered & yields & (areas[over] > areas[number])] = number
        return ids, index_of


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
