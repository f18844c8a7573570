"""Measurements of detected boxes. A box is no phase area: a disc's box is 1.27 times the disc."""

import numpy as np

from mmmetallo.measure.particles import BOX_COLUMNS, MIN_AREA_PX, Table, border_columns, window_of


def measure_boxes(
    boxes: np.ndarray, shape: tuple[int, ...], valid: np.ndarray | None = None
) -> Table:
    """Measure (N, 4) boxes in a field of `shape`. `box_size` is the side of the equal square.

    A box that reaches outside `valid` counts as touching the border.
    """
    width, height = (boxes[:, 2:] - boxes[:, :2]).astype(float).T
    cut = valid is not None and np.array([not valid[own].all() for own in _pixels(boxes)], bool)
    return {
        "box_area_px": width * height,
        "box_size_px": np.sqrt(width * height),
        "box_width_px": width,
        "box_height_px": height,
        "counted": width * height >= MIN_AREA_PX,
        **border_columns(boxes, window_of(shape, valid), cut),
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
