"""Measurements of detected boxes. A box is no phase area: a disc's box is 1.27 times the disc."""

import cv2
import numpy as np

from mmmetallo.measure.particles import BOX_COLUMNS, MIN_AREA_PX, Table, border_columns


def measure_boxes(
    boxes: np.ndarray, shape: tuple[int, ...], valid: np.ndarray | None = None
) -> Table:
    """Measure (N, 4) boxes in a field of `shape`. `box_size` is the side of the equal square.

    A box that reaches outside `valid` counts as touching the border.
    """
    width, height = (boxes[:, 2:] - boxes[:, :2]).astype(float).T
    if valid is None:
        border = border_columns(boxes, (0, 0, shape[1], shape[0]))
    else:
        cut = np.array([not valid[pixels].all() for pixels in _pixels(boxes)], bool)
        border = border_columns(boxes, cv2.boundingRect(valid.view(np.uint8)), cut)
    return {
        "box_area_px": width * height,
        "box_size_px": np.sqrt(width * height),
        "box_width_px": width,
        "box_height_px": height,
        "counted": width * height >= MIN_AREA_PX,
        **border,
        **dict(zip(BOX_COLUMNS, boxes.T, strict=True)),
    }


def covered_pixels(
    boxes: np.ndarray, shape: tuple[int, ...], valid: np.ndarray | None = None
) -> int:
    """The number of valid pixels in at least one of the boxes."""
    covered = np.zeros(shape[:2], bool)
    for pixels in _pixels(boxes):
        covered[pixels] = True
    return int(np.count_nonzero(covered if valid is None else covered & valid))


def _pixels(boxes: np.ndarray) -> list[tuple[slice, slice]]:
    """For each box, the pixels whose centres lie in it."""
    corners = np.ceil(boxes - 0.5).clip(0).astype(int).tolist()
    return [(slice(y1, y2), slice(x1, x2)) for x1, y1, x2, y2 in corners]
