"""A sample's objects as COCO annotations."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.objects import id_boxes
from mmmetallo.labels.regions import Polygon, Runs, Window
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.shapes import Shape, ShapeLabels, clip, has_area


def coco_annotations(sample: Sample) -> Iterator[dict]:
    """Drawn polygons stay polygons, the rest becomes run lengths. Category k + 1 is class k."""
    size = sample.size
    drawn = sample.labels.shapes if isinstance(sample.labels, ShapeLabels) else ()
    # Where background is drawn over objects, only the mask tells what is left of them.
    is_drawn = bool(drawn) and all(sample.indices[shape.name] for shape in drawn)
    shapes = [
        shape
        for shape in (drawn if is_drawn else _regions(sample))
        if sample.indices[shape.name] != IGNORED and has_area(clip(shape.box, size))
    ]
    labels = ShapeLabels(sample.labels.path, tuple(shapes))
    objects = replace(sample, labels=labels).read_boxes()
    for shape, (x1, y1, x2, y2), index, difficult in zip(
        shapes, *(column.tolist() for column in objects), strict=True
    ):
        window, covered = shape.fill(size)
        polygons = [part.points.ravel().tolist() for part in shape.parts if type(part) is Polygon]
        is_plain = is_drawn and not shape.holes and len(polygons) == len(shape.parts)
        yield {
            "category_id": index + 1,
            "bbox": [round(number, 3) for number in (x1, y1, x2 - x1, y2 - y1)],
            "area": int(covered.sum()),
            "iscrowd": int(difficult),
            "ignore": int(difficult),
            "segmentation": polygons if is_plain else _run_lengths(covered, window, size),
        }


def _regions(sample: Sample) -> list[Shape]:
    ids, classes = sample.read_objects()
    names = {index: name for name, index in sample.indices.items()}
    shapes = []
    for number, (x1, y1, x2, y2) in enumerate(id_boxes(ids).tolist(), 1):
        counts = _run_lengths(ids[y1:y2, x1:x2] == number, (x1, y1, x2, y2), ids.shape)["counts"]
        shapes.append(Shape.of(names[classes[number - 1] + 1], Runs(np.array(counts), len(ids))))
    return shapes


def _run_lengths(covered: np.ndarray, window: Window, size: tuple[int, int]) -> dict:
    height, width = size
    columns, rows = np.nonzero(np.diff(covered.T, prepend=False, append=False))
    changes, repeats = np.unique(
        (columns + window[0]) * height + rows + window[1], return_counts=True
    )
    changes = changes[(repeats == 1) & (changes < height * width)]  # a run goes on over the edge
    counts = np.diff(changes, prepend=0, append=height * width)
    return {"size": [height, width], "counts": counts.tolist()}
