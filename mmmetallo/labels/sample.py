"""One labelled image, whose pixels are read when they are asked for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mmmetallo.imaging import data_bar_rows, read_image, read_scale
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.labelme import embedded_image
from mmmetallo.labels.masks import MaskLabels, component_boxes, ignore_margin
from mmmetallo.labels.shapes import ShapeLabels


@dataclass(frozen=True, eq=False)
class Sample:
    name: str  # unique in its set: the image's relative path, with / between folders
    image_path: Path  # the LabelMe file itself, where the image is only inside it
    field: int  # the page of a multi-page TIFF
    labels: MaskLabels | ShapeLabels
    indices: dict[str, int]  # the mask index of each name that `labels` uses
    split: str | None
    specimen: str
    frame: tuple[int, int]  # (height, width) with the data bar: unlike `size`, known for free
    bar_rows: int | None  # None until the image is looked at
    margin: int
    declared_pixel_size: float | None

    @cached_property
    def size(self) -> tuple[int, int]:
        """(height, width) without the data bar. Unless that is declared, this reads the image."""
        if self.bar_rows is None:
            return self.read_image().shape[0], self.frame[1]
        return self.frame[0] - self.bar_rows, self.frame[1]

    @cached_property
    def pixel_size_um(self) -> float | None:
        """As declared, else as the image's metadata has it."""
        if self.declared_pixel_size or self._is_embedded:
            return self.declared_pixel_size
        scale = read_scale(self.image_path, self.field)
        return scale.um_per_px if scale else None

    def read_image(self) -> np.ndarray:
        """uint8 (H, W) or (H, W, 3) RGB, without the data bar."""
        path = None if self._is_embedded else self.image_path
        image = read_image(path or embedded_image(self.image_path), self.field)
        if self.bar_rows is None and "size" not in vars(self):
            rows = len(image) - data_bar_rows(path, image, self.field)
            vars(self)["size"] = rows, self.frame[1]
        return image[: self.size[0]]

    def read_mask(self) -> np.ndarray:
        """uint8 (H, W): 0 the background, k + 1 class k, 255 ignored values and the margin."""
        return ignore_margin(self.labels.paint(self.size, self.indices), self.margin)

    def read_boxes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(N, 4) float32 boxes, (N,) classes, and (N,) whether each need not be found.

        The last holds for VOC's difficult objects, COCO's crowds, and centres in the margin.
        """
        if isinstance(self.labels, MaskLabels):
            boxes, indices = component_boxes(self.labels.paint(self.size, self.indices))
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

    @property
    def _is_embedded(self) -> bool:
        return self.image_path == self.labels.path
