"""How well a predicted mask overlaps the true one: counts first, ratios second."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.measure import measure_particles
from mmmetallo.measure.stereology import ratio
from mmmetallo.measure.summary import known_mean, weighted_mean
from mmmetallo.measure.tally import shape_weights
from mmmetallo.tasks.result import scores_by_class


def confusion_matrix(predicted: np.ndarray, true: np.ndarray, num_classes: int) -> np.ndarray:
    """Count pixels by true class (row) and predicted class (column), skipping 255 in `true`.

    `num_classes` includes the matrix. Add up the matrices of several images to pool them.
    """
    if predicted.shape != true.shape:
        raise ValueError(f"the prediction is {predicted.shape} but the true mask is {true.shape}")
    scored = true != IGNORED
    rows, columns = true[scored].astype(np.int64), predicted[scored].astype(np.int64)
    highest = max(rows.max(initial=0), columns.max(initial=0))
    if highest >= num_classes:
        raise ValueError(f"a mask holds class {highest}, but there are {num_classes} classes")
    counts = np.bincount(rows * num_classes + columns, minlength=num_classes**2)
    return counts.reshape(num_classes, num_classes)


def score_masks(
    confusions: Sequence[np.ndarray] | np.ndarray, names: Sequence[str]
) -> dict[str, Any]:
    """Eq 14 and 15 from each image's confusion matrix. `names` begin with the matrix.

    `Dice` and `IoU` pool the pixels and average the labelled phases, as the paper's Table 4 does;
    `mIoU` includes the matrix. A class in neither labels nor predictions stays out of all means.

    `image_mIoU_*` averages each class's IoU over the images, then the classes with the matrix.
    With `labelled`, an image counts for a class only where its labels hold that class. With
    `either`, it also counts where only the prediction holds it, so a false speck scores 0.
    """
    pooled = np.sum(confusions, axis=0)
    iou = _iou(pooled)
    either = np.array([_iou(confusion) for confusion in confusions])
    labelled = np.where(np.sum(confusions, axis=2) > 0, either, np.nan)
    by_class = {
        "IoU": iou,
        "Dice": 2 * iou / (1 + iou),
        "IoU_by_image": np.array([known_mean(column) for column in either.T]),
        "IoU_by_labelled_image": np.array([known_mean(column) for column in labelled.T]),
    }
    return {
        "mIoU": known_mean(iou),
        "accuracy": ratio(float(pooled.trace()), float(pooled.sum())),
        "Dice": known_mean(by_class["Dice"][1:]),
        "IoU": known_mean(iou[1:]),
        "image_mIoU_either": known_mean(by_class["IoU_by_image"]),
        "image_mIoU_labelled": known_mean(by_class["IoU_by_labelled_image"]),
        "classes": scores_by_class(names, by_class),
    }


def mean_circularity(mask: np.ndarray, valid: np.ndarray) -> tuple[float, float, int]:
    """Of the whole particles that are large enough to have a shape: mean, weight and number."""
    particles = measure_particles(mask, valid=valid)
    weights = shape_weights(particles)
    mean = np.nan_to_num(weighted_mean(particles["circularity"], weights))
    return float(mean), float(weights.sum()), int(np.count_nonzero(weights))


def score_circularity(images: Sequence) -> dict[str, float]:
    """Eq 16, from the predicted and the true `mean_circularity` of each image."""
    scores: dict[str, float] = {}
    for side, (means, weights, counts) in zip(
        ("predicted", "true"), np.transpose(images, (1, 2, 0)), strict=True
    ):
        scores |= {side: weighted_mean(means, weights), f"{side}_count": int(counts.sum())}
    return scores | {"difference": scores["predicted"] - scores["true"]}


def _iou(confusion: np.ndarray) -> np.ndarray:
    """By class; NaN for one that is absent from both masks."""
    agreed = np.diag(confusion)
    with np.errstate(invalid="ignore"):
        return agreed / (confusion.sum(axis=0) + confusion.sum(axis=1) - agreed)
