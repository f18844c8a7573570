"""Measurements of detected boxes. A box is no phase area: a disc's box is 1.27 times the disc."""

import numpy as np

from mmmetallo.measure.particles import BOX_COLUMNS, Table, border_columns, with_micrometres


def measure_boxes(
    boxes: np.ndarray, shape: tuple[int, ...], pixel_size: float | None = None
) -> Table:
    """Measure (N, 4) boxes in a field of `shape`. `box_size` is the side of the equal square."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).astype(float).T
    table = {
        "box_area_px": width * height,
        "box_size_px": np.sqrt(width * height),
        "box_width_px": width,
        "box_height_px": height,
        **border_columns(boxes, (0, 0, shape[1], shape[0])),
        **dict(zip(BOX_COLUMNS, boxes.T, strict=True)),
    }
    return with_micrometres(table, pixel_size)


def covered_pixels(boxes: np.ndarray, shape: tuple[int, ...]) -> int:
    """The number of pixels whose centre lies in at least one of the boxes."""
    covered = np.zeros(shape[:2], bool)
    for x1, y1, x2, y2 in np.ceil(boxes - 0.5).clip(0).astype(int).tolist():
        covered[y1:y2, x1:x2] = True
    return int(np.count_nonzero(covered))
