"""Size and shape statistics of a table of particles, by the rules for border and small ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmmetallo.measure.particles import Table, measure_particles


@dataclass(frozen=True)
class MaskSummary:
    """One class in one field. A statistic that no particle qualifies for is NaN."""

    area_fraction: float
    count: int  # border particles included
    d50: float  # in micrometres if there was a pixel size, else in pixels
    circularity: float  # the mean RoC
    shape_count: int  # the particles behind `circularity`
    shape_weight: float  # their summed weight: pool fields' circularities with it


def summarise_mask(
    mask: np.ndarray, valid: np.ndarray | None = None, pixel_size: float | None = None
) -> MaskSummary:
    """Summarise one class's binary mask within `valid`, whose edge counts as a border."""
    particles = measure_particles(mask, pixel_size, valid)
    area = mask.size if valid is None else np.count_nonzero(valid)
    weights = shape_weights(particles)
    (d50,) = weighted_percentiles(particles["diameter_px"], particles["weight"], [50])
    return MaskSummary(
        area_fraction=float(particles["area_px"].sum() / area) if area else np.nan,
        count=len(weights),
        d50=d50 * (pixel_size or 1),
        circularity=weighted_mean(particles["circularity"], weights),
        shape_count=int(np.count_nonzero(weights)),
        shape_weight=float(weights.sum()),
    )


def shape_weights(particles: Table) -> np.ndarray:
    """The particles' weights in a mean of shapes: 0 for border and small ones."""
    return particles["weight"] * ~particles["too_small_for_shape"]


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.average(values, weights=weights)) if weights.any() else np.nan


def weighted_percentiles(
    values: np.ndarray, weights: np.ndarray, percents: Sequence[float]
) -> list[float]:
    """Interpolate with each value at the middle of its weight (Hazen's rule, if all are equal)."""
    values, weights = values[weights > 0], weights[weights > 0]
    if not len(values):
        return [np.nan] * len(percents)
    order = np.argsort(values)
    positions = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp(np.divide(percents, 100), positions, values[order]).tolist()
