"""How far the figures that a lab reports lie from those of the labels."""

from collections.abc import Sequence

import numpy as np

from mmmetallo.measure.summary import Asked
from mmmetallo.tasks import Result

Figures = dict[str, float]


def lab_figures(
    result: Result,
    index: int,
    size: tuple[int, int],
    valid: np.ndarray | None,
    pixel_size: float | None,
) -> Figures:
    """The figures of one class in one field, as `analyze` would report them."""
    field_px = size[0] * size[1] if valid is None else int(np.count_nonzero(valid))
    tally = result.tally(result.measure(index, size, valid), field_px, pixel_size)
    figures = result.summarise([tally], Asked())
    keys = {result.share: result.share, "count": "count", "D50": f"d50_{figures['unit']}"}
    keys |= {"D50_volume": f"d50_volume_{figures['unit']}", "RoC": "circularity"}
    return {name: figures[key] for name, key in keys.items() if key in figures}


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
