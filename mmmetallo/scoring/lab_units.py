"""How far the figures that a lab reports lie from those of the labels."""

from collections.abc import Sequence

import numpy as np

from mmmetallo.measure import summarise_mask
from mmmetallo.measure.boxes import covered_pixels, measure_boxes
from mmmetallo.measure.summary import weighted_percentiles

Figures = dict[str, float]


def mask_figures(mask: np.ndarray, valid: np.ndarray, pixel_size: float | None) -> Figures:
    summary = summarise_mask(mask, valid, pixel_size)
    return {
        "area_fraction": summary.area_fraction,
        "count": summary.count,
        "D50": summary.d50,
        "RoC": summary.circularity,
    }


def box_figures(boxes: np.ndarray, shape: tuple[int, int], pixel_size: float | None) -> Figures:
    table = measure_boxes(boxes, shape)
    (d50,) = weighted_percentiles(table["box_size_px"], table["weight"], [50])
    return {
        "box_coverage": covered_pixels(boxes, shape) / (shape[0] * shape[1]),
        "count": len(boxes),
        "D50": d50 * (pixel_size or 1),
    }


def compare(fields: Sequence[tuple[Figures, Figures]]) -> dict[str, Figures]:
    """From each field's (predicted, true) figures: their means, and two relative errors.

    `bias` compares the means, so errors of either sign cancel in it; in `error` they add up.
    Fields in which either side has no such figure are left out.
    """
    comparison = {}
    for name in fields[0][0]:
        pairs = np.array([(predicted[name], true[name]) for predicted, true in fields], float)
        predicted, true = pairs[np.isfinite(pairs).all(axis=1)].T
        with np.errstate(invalid="ignore", divide="ignore"):
            comparison[name] = {
                "true": float(true.sum() / len(true)),
                "predicted": float(predicted.sum() / len(true)),
                "bias": float(predicted.sum() / true.sum() - 1),
                "error": float(np.abs(predicted - true).sum() / true.sum()),
            }
    return comparison
