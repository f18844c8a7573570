"""The size and shape of every particle in a mask, computed from runs of pixels."""

import cv2
import numpy as np

from mmmetallo.measure.hull import group_starts, measure_hulls

Table = dict[str, np.ndarray]

MIN_SHAPE_DIAMETER_PX = 10
# The outermost pixel centres lie inside the true outline, on average by half of this at each end.
FERET_MARGIN_PX = 0.5


def measure_particles(
    mask: np.ndarray, pixel_size: float | None = None, valid: np.ndarray | None = None
) -> Table:
    """Measure the 8-connected particles of a binary mask; return a table of columns.

    `pixel_size` is in micrometres, and adds `_um` and `_um2` columns to the `_px` ones. Pixels
    outside `valid` are left out, and a particle that meets them counts as touching the border.
    The perimeter is Crofton's over four directions, holes included. `weight` is Miles and
    Lantuejoul's, and 0 on the border. Rows are in the order in which a raster scan meets them.

    >>> y, x = np.mgrid[-30:31, -30:31]
    >>> disc = measure_particles(x**2 + y**2 <= 400)
    >>> disc["area_px"].tolist(), disc["perimeter_px"].round(3).tolist()
    ([1257], [127.714])
    """
    mask = np.asarray(mask)
    if mask.ndim != 2:
        raise ValueError(f"a mask has two dimensions, but this one's shape is {mask.shape}")
    if pixel_size is not None and not 0 < pixel_size < np.inf:
        raise ValueError(f"the pixel size must be a positive number, not {pixel_size}")
    if valid is not None:
        valid = np.asarray(valid, bool)
        mask = np.logical_and(mask, valid)

    # A frame of background keeps the rows apart when the image is read as one line.
    framed = np.pad(mask.astype(bool, copy=False), 1)
    stride = framed.shape[1]
    steps = np.flatnonzero(framed.ravel()[1:] != framed.ravel()[:-1]) + 1
    start, stop = steps[0::2], steps[1::2]
    owner = _label_runs(framed, start)
    del framed
    beside = [_shared_with_row_above(start, stop, stride + shift) for shift in (0, -1, 1)]
    cut_runs = np.zeros(len(start), bool) if valid is None else _meets(~valid, start, stop)

    order = np.argsort(owner, kind="stable")
    owner, length = owner[order], (stop - start)[order]
    y, left = np.divmod(start[order] - stride - 1, stride)
    right = left + length - 1
    first = group_starts(owner)

    def total(by_run: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_run, first)

    area = total(length)
    runs = np.diff(first, append=len(owner))
    down, *diagonals = (area - total(shared[order]) for shared in beside)
    perimeter = np.pi / 4 * (runs + down + sum(diagonals) / np.sqrt(2))

    # Second moments of the pixels as unit squares, so that a line has a width.
    middle = (left + right) / 2
    centre_x, centre_y = total(length * middle) / area, total(length * y) / area
    dx, dy = middle - centre_x[owner], y - centre_y[owner]
    xx = total(length * (dx**2 + length**2 / 12)) / area
    yy = total(length * dy**2) / area + 1 / 12
    xy = total(length * dx * dy) / area
    spread = np.hypot(xx - yy, 2 * xy)
    major, minor = np.sqrt(8 * (xx + yy + spread)), np.sqrt(8 * (xx + yy - spread))

    diameter = np.sqrt(4 * area / np.pi)
    span, hull_area = measure_hulls(owner, y, left, right) if len(area) else (diameter, area)
    feret = np.maximum(span + FERET_MARGIN_PX, diameter)  # no shape is shorter than its disc

    corners = np.minimum.reduceat(left, first), y[first]
    boxes = np.stack([*corners, np.maximum.reduceat(right, first) + 1, y[first + runs - 1] + 1], 1)
    height, width = mask.shape
    window = (0, 0, width, height) if valid is None else cv2.boundingRect(valid.view(np.uint8))
    table = {
        "area_px": area,
        "diameter_px": diameter,
        "perimeter_px": perimeter,
        "feret_px": feret,
        "major_axis_px": major,
        "minor_axis_px": minor,
        "circularity": 4 * np.pi * area / perimeter**2,
        "roundness": (diameter / feret) ** 2,
        "aspect_ratio": major / minor,
        "solidity": area / hull_area,
        "too_small_for_shape": diameter < MIN_SHAPE_DIAMETER_PX,
        **border_columns(boxes, window, total(cut_runs[order]) > 0),
        "x_px": centre_x + 0.5,
        "y_px": centre_y + 0.5,
        **dict(zip(("x1_px", "y1_px", "x2_px", "y2_px"), boxes.T, strict=True)),
    }
    if pixel_size is not None:
        table["area_um2"] = area * pixel_size**2
        for name in ("diameter", "perimeter", "feret", "major_axis", "minor_axis"):
            table[f"{name}_um"] = table[f"{name}_px"] * pixel_size
    return table


def border_columns(
    boxes: np.ndarray, window: tuple[int, ...], cut: np.ndarray | bool = False
) -> Table:
    """How objects with these bounding boxes count in a window (x, y, width, height).

    `count_share` is 1 inside, a half on an edge or where `cut`, and a quarter in a corner.
    """
    origin, size = np.array(window[:2]), np.array(window[2:])
    on_edge = (boxes[:, :2] < origin + 1) | (boxes[:, 2:] > origin + size - 1)
    touches = on_edge.any(axis=1) | cut
    room = (size - (boxes[:, 2:] - boxes[:, :2]) - 1.0).prod(axis=1)
    return {
        "touches_border": touches,
        "weight": np.divide(size.prod(), room, out=np.zeros(len(boxes)), where=~touches),
        "count_share": np.where(on_edge.all(axis=1), 0.25, np.where(touches, 0.5, 1.0)),
    }


def _label_runs(framed: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Number each run's particle from 0, in raster order whatever order OpenCV took."""
    count, labels = cv2.connectedComponents(framed.view(np.uint8), connectivity=8)
    label = labels.ravel()[start] - 1
    first_run = np.full(count - 1, len(start))
    np.minimum.at(first_run, label, np.arange(len(start)))
    return np.argsort(np.argsort(first_run))[label]


def _shared_with_row_above(start: np.ndarray, stop: np.ndarray, offset: int) -> np.ndarray:
    """For each run, how many of its pixels have a particle's pixel `offset` places before them."""
    if not len(start):
        return start
    ends = np.stack([start, stop], axis=1).ravel()
    pixels_before = np.append(0, np.repeat(np.cumsum(stop - start), 2)[:-1])
    counts = np.interp(ends - offset, ends, pixels_before)
    return counts[1::2] - counts[0::2]


def _meets(region: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """For each run of the framed image, whether it has a neighbour in `region`."""
    near = cv2.dilate(np.pad(region, 1).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.maximum.reduceat(near.ravel(), np.stack([start, stop], axis=1).ravel())[0::2] > 0
