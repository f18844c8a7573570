"""The size and shape of every particle in a mask, computed from runs of pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmmetallo.measure.hull import group_starts, measure_hulls
from mmmetallo.measure.runs import Runs, find_numbered_runs, find_runs

Table = dict[str, np.ndarray]

BOX_COLUMNS = ("x1", "y1", "x2", "y2")  # in pixel-edge coordinates
MIN_AREA_PX = 10  # a smaller object is not resolved: it has an area, but is not counted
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
    mask = np.asarray(mask, bool)
    if mask.ndim != 2:
        raise ValueError(f"a mask has two dimensions, but this one's shape is {mask.shape}")
    if pixel_size is not None and not 0 < pixel_size < np.inf:
        raise ValueError(f"the pixel size must be a positive number, not {pixel_size}")
    if valid is not None:
        valid = np.asarray(valid, bool)
        mask = mask & valid
    window = window_of(mask.shape, valid)
    batches = [_measure_runs(runs, window) for runs in find_runs(mask, valid)]
    return with_micrometres(join_tables(batches), pixel_size)


def measure_objects(ids: np.ndarray, valid: np.ndarray | None = None) -> Table:
    """As `measure_particles`, for an id image that is 0 outside `valid`. `particle` is the id."""
    numbers, batches = find_numbered_runs(ids, valid)
    window = window_of(ids.shape, valid)
    return {"particle": numbers, **join_tables([_measure_runs(runs, window) for runs in batches])}


def window_of(shape: Sequence[int], valid: np.ndarray | None) -> Sequence[int]:
    """The box around the valid area, as x, y, width and height."""
    return (0, 0, shape[1], shape[0]) if valid is None else cv2.boundingRect(valid.view(np.uint8))


def with_least_size(table: Table, size: str, least: float | None) -> Table:
    """Count the objects whose column `size` reaches `least`, if that is given."""
    return table if least is None else table | {"counted": table[size] >= least}


def join_tables(tables: Sequence[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def with_micrometres(table: Table, pixel_size: float | None) -> Table:
    """Add a physical column for each area and length in pixels, if there is a scale."""
    if pixel_size is None:
        return table
    physical = {}
    for name, column in table.items():
        if name.endswith("area_px"):
            physical[name.removesuffix("px") + "um2"] = column * pixel_size**2
        elif name.endswith("_px"):
            physical[name.removesuffix("px") + "um"] = column * pixel_size
    return table | physical


def border_columns(
    boxes: np.ndarray, window: Sequence[int], cut: np.ndarray | bool = False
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


def _measure_runs(runs: Runs, window: Sequence[int]) -> Table:
    owner, y, left, length = runs.owner, runs.y, runs.left, runs.length
    right = left + length - 1
    first = group_starts(owner)
    count = np.diff(first, append=len(owner))

    def total(by_run: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_run, first, axis=-1)

    # Crofton: the perimeter follows from how often lines in four directions enter the particle.
    area = total(length)
    down, *diagonals = total(runs.exposed)
    perimeter = np.pi / 4 * (count + down + sum(diagonals) / np.sqrt(2))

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
    boxes = np.stack([*corners, np.maximum.reduceat(right, first) + 1, y[first + count - 1] + 1], 1)
    return {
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
        "counted": area >= MIN_AREA_PX,
        "too_small_for_shape": diameter < MIN_SHAPE_DIAMETER_PX,
        **border_columns(boxes, window, total(runs.cut) > 0),
        "x": centre_x + 0.5,
        "y": centre_y + 0.5,
        **dict(zip(BOX_COLUMNS, boxes.T, strict=True)),
    }
