"""Areas of a field that a person has left out, such as a scratch or a stain."""

from collections.abc import Sequence

import numpy as np

from mmmetallo.analysis.sources import Observation
from mmmetallo.labels.names import IGNORE
from mmmetallo.labels.regions import Polygon, coordinates
from mmmetallo.labels.shapes import Shape

Area = list[list[float]]  # the x and y of a polygon's corners


def leave_out(seen: Observation, areas: Sequence[Area]) -> Observation:
    if not areas:
        return seen
    picture, size = seen.picture, seen.picture.image.shape[:2]
    valid = np.ones(size, bool) if picture.valid is None else picture.valid.copy()
    for area in areas:
        (left, top, right, bottom), covered = Shape.of("", Polygon(coordinates(area))).fill(size)
        valid[top:bottom, left:right] &= ~covered
    return Observation(picture._replace(valid=valid), seen.found.within(valid))


def area_shapes(areas: Sequence[Area]) -> list[dict]:
    """As LabelMe stores them, so that training leaves them out too."""
    shape: dict = {"label": IGNORE, "group_id": None, "shape_type": "polygon", "flags": {}}
    return [shape | {"points": area} for area in areas]
