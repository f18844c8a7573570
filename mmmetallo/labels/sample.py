"""One labelled field, whose pixels are read when they are asked for."""

from dataclasses import dataclass

import numpy as np

from mmmetallo.imaging import Field
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.masks import MaskLabels
from mmmetallo.labels.objects import id_boxes, objects_of
from mmmetallo.labels.shapes import ShapeLabels


@dataclass(frozen=True, eq=False)
class Sample:
    field: Field
    labels: MaskLabels | ShapeLabels
    indices: dict[str, int]  # the mask index of each name that `labels` uses
    frame: tuple[int, int]  # (height, width) with the data bar, from the file's header
    margin: int = 0
    split: str | None = None

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def size(self) -> tuple[int, int]:
        """(height, width) without the data bar. Unless that is declared, this reads the image."""
        rows = self.field.read().bar_rows if self.field.bar_rows is None else self.field.bar_rows
        return self.frame[0] - rows, self.frame[1]

    def read_image(self) -> np.ndarray:
        """uint8 (H, W) or (H, W, 3) RGB, without the data bar."""
        return self.field.read().image

    def read_mask(self) -> np.ndarray:
        """uint8 (H, W): 0 the background, k + 1 class k, 255 ignored values and the margin."""
        mask = self.labels.paint(self.size, self.indices)
        if margin := self.margin:
            mask[:margin] = mask[-margin:] = mask[:, :margin] = mask[:, -margin:] = IGNORED
        return mask

    def read_valid(self) -> np.ndarray | None:
        """The pixels that are not ignored, or None if that is all of them."""
        valid = self.read_mask() != IGNORED
        return None if valid.all() else valid

    def read_objects(self) -> tuple[np.ndarray, np.ndarray]:
        """(H, W) int32 ids from 1 to N, 0 being none, and the (N,) classes of those ids.

        Objects stay whole in the margin: `read_valid` tells which pixels count.
        """
        return objects_of(self.labels.number(self.size, self.indices))

    def read_boxes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(N, 4) float32 boxes, (N,) classes, and (N,) whether each need not be found.

        The last holds for objects flagged as difficult, COCO's crowds, and centres in the margin.
        """
        if isinstance(self.labels, MaskLabels):
            ids, classes = self.read_objects()
            boxes, indices = id_boxes(ids), classes + 1
            difficult = np.zeros(len(boxes), bool)
        else:
            shapes = self.labels.shapes
            boxes = np.array([shape.box for shape in shapes]).reshape(-1, 4)
            indices = np.array([self.indices[shape.name] for shape in shapes], int)
            difficult = np.array([shape.difficult for shape in shapes], bool)
        extent = np.array(self.size[::-1])
        boxes = boxes.clip(0, np.tile(extent, 2)).astype(np.float32)
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        difficult |= (np.minimum(centres, extent - centres) < self.margin).any(1)
        kept = (indices > 0) & (indices != IGNORED) & (boxes[:, 2:] > boxes[:, :2]).all(1)
        return boxes[kept], indices[kept].astype(np.int64) - 1, difficult[kept]
