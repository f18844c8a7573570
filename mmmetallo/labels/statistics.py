"""How much of each class a labelled set holds, and how large its objects are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.problems import Problem, noting
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.shapes import ShapeLabels

PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class ClassStatistics:
    name: str
    images: int
    objects: int
    pixel_share: float  # of the pixels that are not ignored
    size: dict[int, float]  # by percentile, sqrt(width * height) of the boxes; empty if none
    long_side: dict[int, float]


@dataclass(frozen=True)
class Statistics:
    classes: list[ClassStatistics]
    background_share: float  # of the pixels that are not ignored
    ignored_share: float  # of all pixels
    samples: list[Sample]  # those that could be read; the arrays below have a row for each
    image_sizes: np.ndarray  # (N, 2) height and width
    objects: np.ndarray  # (N, classes)
    pixels: np.ndarray  # (N, 1 + classes), the background first
    boxes: np.ndarray  # (M, 4), of all images
    box_classes: np.ndarray  # (M,)
    problems: list[Problem]  # those that show only in the pixels


def label_statistics(samples: Iterable[Sample], classes: Sequence[str]) -> Statistics:
    """Read every sample given, image and labels: of a large set, pass every n-th."""
    read, histograms = [], []
    boxes, indices = [np.empty((0, 4), np.float32)], [np.empty(0, np.int64)]
    problems: list[Problem] = []
    for sample in samples:
        with noting(problems, sample.field.path):
            sample.read_image()
            with noting(problems, sample.labels.path):
                histogram = cv2.calcHist([sample.read_mask()], [0], None, [256], [0, 256])
                own_boxes, own_indices, _ = sample.read_boxes()
                read.append(sample)
                histograms.append(histogram.ravel())
                boxes.append(own_boxes)
                indices.append(own_indices)
                problems += _in_data_bar(sample)

    count = len(classes)
    pixels = np.array(histograms, np.int64).reshape(-1, 256)
    objects = np.array([np.bincount(own, minlength=count) for own in indices[1:]], np.int64)
    objects = objects.reshape(len(read), count)
    shares = pixels.sum(0) / max(pixels[:, :IGNORED].sum(), 1)
    all_boxes, all_indices = np.concatenate(boxes), np.concatenate(indices)
    sides = all_boxes[:, 2:] - all_boxes[:, :2]
    return Statistics(
        classes=[
            ClassStatistics(
                name,
                images=int(np.count_nonzero(objects[:, index])),
                objects=int(objects[:, index].sum()),
                pixel_share=float(shares[index + 1]),
                size=_percentiles(np.sqrt(sides[all_indices == index].prod(1))),
                long_side=_percentiles(sides[all_indices == index].max(1)),
            )
            for index, name in enumerate(classes)
        ],
        background_share=float(shares[0]),
        ignored_share=float(pixels[:, IGNORED].sum() / max(pixels.sum(), 1)),
        samples=read,
        image_sizes=np.array([sample.size for sample in read], np.int64).reshape(-1, 2),
        objects=objects,
        pixels=pixels[:, : count + 1],
        boxes=all_boxes,
        box_classes=all_indices,
        problems=problems,
    )


def _percentiles(values: np.ndarray) -> dict[int, float]:
    if not len(values):
        return {}
    return dict(zip(PERCENTILES, np.percentile(values, PERCENTILES).tolist(), strict=True))


def _in_data_bar(sample: Sample) -> list[Problem]:
    shapes = sample.labels.shapes if isinstance(sample.labels, ShapeLabels) else ()
    if count := sum(shape.box[1] >= sample.size[0] for shape in shapes):
        message = f"{count} object(s) lie in the data bar of {sample.name} and are unused"
        fix = "If it has no data bar, declare `data_bar_rows: 0`."
        return [Problem(sample.labels.path, message, fix)]
    return []
