"""How well numbered objects match the true ones: counts first, ratios second."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mmmetallo.measure.summary import known_mean
from mmmetallo.tasks.result import scores_by_class

MATCH_IOU = 0.5  # above it, an object can match only one other


def match_objects(
    ids: np.ndarray,
    classes: np.ndarray,
    true_ids: np.ndarray,
    true_classes: np.ndarray,
    num_classes: int,
    valid: np.ndarray | None = None,
) -> np.ndarray:
    """(4, num_classes): the matched, found and true objects, and the summed IoU of the matches."""
    found, true = (each.ravel() if valid is None else each[valid] for each in (ids, true_ids))
    starts = np.flatnonzero(np.append(True, (found[1:] != found[:-1]) | (true[1:] != true[:-1])))
    starts = starts[starts < len(found)]
    found, true, lengths = found[starts], true[starts], np.diff(starts, append=len(found))
    areas = np.bincount(found, lengths, len(classes) + 1)
    true_areas = np.bincount(true, lengths, len(true_classes) + 1)

    both = (found > 0) & (true > 0)
    keys = found[both].astype(np.int64) * len(true_areas) + true[both]
    pairs, pair_of_run = np.unique(keys, return_inverse=True)
    one, other = np.divmod(pairs, len(true_areas))
    shared = np.bincount(pair_of_run, lengths[both])
    iou = shared / (areas[one] + true_areas[other] - shared)
    is_match = (iou > MATCH_IOU) & (classes[one - 1] == true_classes[other - 1])
    matched = classes[one[is_match] - 1]

    def by_class(indices: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(indices.astype(int), weights, num_classes)

    present = by_class(classes[areas[1:] > 0]), by_class(true_classes[true_areas[1:] > 0])
    return np.array([by_class(matched), *present, by_class(matched, iou[is_match])], float)


def score_objects(matches: Sequence[np.ndarray], names: Sequence[str]) -> dict[str, Any]:
    """`Jaccard` is TP / (TP + FP + FN), and `PQ`, panoptic quality, F1 times the matches' IoU.

    Objects are pooled over the images, except in `Jaccard_by_image`. `count_error` is the mean
    absolute error of an image's count, over the mean true count.
    """
    images = np.array(matches)
    matched, found, true, iou = images.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        by_image = images[:, 0] / (images[:, 1] + images[:, 2] - images[:, 0])
        miscount = abs(images[:, 1] - images[:, 2]).sum(axis=0)
        by_class = {
            "Jaccard": matched / (found + true - matched),
            "F1": 2 * matched / (found + true),
            "PQ": 2 * iou / (found + true),
            "Jaccard_by_image": np.array([known_mean(column) for column in by_image.T]),
            "count_error": np.where(true > 0, miscount / true, np.nan),
            "precision": matched / found,
            "recall": matched / true,
        }
    means = {key: known_mean(values) for key, values in by_class.items()}
    return means | {"classes": scores_by_class(names, by_class)}
