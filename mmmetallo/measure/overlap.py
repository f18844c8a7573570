"""How well a predicted mask overlaps the true one: counts first, ratios second."""

from typing import Any

import numpy as np

from mmmetallo.imaging.draw import IGNORED


def confusion_matrix(predicted: np.ndarray, true: np.ndarray, num_classes: int) -> np.ndarray:
    """Count pixels by true class (row) and predicted class (column), but for 255 in `true`.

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


def overlap_scores(confusion: np.ndarray) -> dict[str, Any]:
    """Return "dice" and "iou" by class (NaN if absent from both masks) and pixel "accuracy"."""
    agreed = np.diag(confusion)
    both = confusion.sum(axis=0) + confusion.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return {
            "dice": 2 * agreed / both,
            "iou": agreed / (both - agreed),
            "accuracy": float(agreed.sum() / confusion.sum()),
        }
