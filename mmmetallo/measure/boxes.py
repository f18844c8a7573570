"""Measurements of detected boxes. A box is no phase area: a disc's box is 1.27 times the disc."""

import numpy as np

from mmmetallo.measure.particles import BOX_COLUMNS, MIN_AREA_PX, Table, border_columns, window_of


def measure_boxes(boxes: np.ndarray, shape: tuple[int, ...]) -> Table:
    """Measure (N, 4) boxes in a field of `shape`. `box_size` is the side of the equal square.

    Only the picture's edge is a border: the box of a whole melt pool reaches into the resin.
    """
    width, height = (boxes[:, 2:] - boxes[:, :2]).astype(float).T
    return {
        "box_area_px": width * height,
        "box_size_px": np.sqrt(width * height),
        "box_width_px": width,
        "box_height_px": height,
        "counted": width * height >= MIN_AREA_PX,
        **border_columns(boxes, window_of(shape, None)),
        **dict(zip(BOX_COLUMNS, boxes.T, strict=True)),
    }


def covered_pixels(
    boxes: np.ndarray, shape: tuple[int, ...], valid: np.ndarray | None = None
) -> int:
    """The number of valid pixels whose centre lies in at least one of the boxes."""
    covered = np.zeros(shape[:2], bool)
    for x1, y1, x2, y2 in np.ceil(boxes - 0.5).clip(0).astype(int).tolist():
        covered[y1:y2, x1:x2] = True
    return int(np.count_nonzero(covered if valid is None else covered & valid))
