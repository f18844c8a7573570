"""Labels given as a mask file."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.formats.mask_file import Value, as_rgb, read_stored_mask
from mmmetallo.labels.names import BACKGROUND
from mmmetallo.labels.problems import LabelError

_PAINT_TOLERANCE = 80  # distance in RGB; any grey is at least 208 from a pure colour


@dataclass(frozen=True)
class MaskCoding:
    """What the stored values mean, in all masks of a set."""

    names: dict[Value, str]
    by_colour: bool  # whether a palette's colours count, or its indices
    painted: bool
    nearest: bool

    def decode(self, path: Path, values: list[Value]) -> list[str]:
        if self.nearest:
            return self._nearest(values)
        unknown = [str(value) for value in values if value not in self.names]
        if unknown and not self.painted:
            shown = ", ".join(unknown[:6]) + (", ..." if len(unknown) > 6 else "")
            raise LabelError(
                path,
                f"holds values that are no declared class: {shown}",
                "Declare them under `classes` or `ignore`. If they come of JPEG compression or"
                " anti-aliasing, give each class its value and declare `nearest: true`; if the"
                " classes are painted over the micrograph, `painted: true`.",
            )
        return [self.names.get(value, BACKGROUND) for value in values]

    def _nearest(self, values: list[Value]) -> list[str]:
        found = np.array([as_rgb(value) for value in values], float)
        distances = np.array([np.linalg.norm(found - as_rgb(own), axis=1) for own in self.names])
        names = [*self.names.values(), BACKGROUND]
        unpainted = self.painted & (distances.min(0) > _PAINT_TOLERANCE)
        return [names[index] for index in np.where(unpainted, -1, distances.argmin(0))]


@dataclass(frozen=True)
class MaskLabels:
    path: Path
    page: int
    coding: MaskCoding

    def names(self) -> list[str]:
        stored = read_stored_mask(self.path, self.page)
        return self.coding.decode(self.path, stored.values(self.coding.by_colour))

    def paint(self, size: tuple[int, int], indices: dict[str, int]) -> np.ndarray:
        stored = read_stored_mask(self.path, self.page)
        names = self.coding.decode(self.path, stored.values(self.coding.by_colour))
        return stored.relabel([indices[name] for name in names])[: size[0]]


def component_boxes(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The box and mask index of each 8-connected region of a class."""
    boxes, indices = [np.empty((0, 4))], [np.empty(0, int)]
    for index in mask_indices(mask):
        stats = cv2.connectedComponentsWithStats((mask == index).view(np.uint8))[2][1:]
        boxes.append(np.c_[stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        indices.append(np.full(len(stats), index))
    return np.concatenate(boxes), np.concatenate(indices)


def mask_indices(mask: np.ndarray) -> list[int]:
    """The indices that occur in a mask, but for the background."""
    return (np.flatnonzero(cv2.calcHist([mask], [0], None, [255], [1, 256])) + 1).tolist()


def ignore_margin(mask: np.ndarray, margin: int) -> np.ndarray:
    if margin:
        mask[:margin] = mask[-margin:] = mask[:, :margin] = mask[:, -margin:] = IGNORED
    return mask
