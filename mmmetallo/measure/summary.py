"""The figures of one class in one field, or pooled over the fields of a specimen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmmetallo.measure import stereology
from mmmetallo.measure.confidence import confidence_interval
from mmmetallo.measure.particles import measure_particles
from mmmetallo.measure.stereology import count_interceptions, ratio
from mmmetallo.measure.tally import SHAPES, Phase, Tally, tally_particles

# For each unit of length, the names of a thousand of it and of that length squared.
THOUSANDS = {"um": ("mm", "mm2"), "px": ("kpx", "mpx")}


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
    mask, valid = np.asarray(mask, bool), None if valid is None else np.asarray(valid, bool)
    area = mask.size if valid is None else int(np.count_nonzero(valid))
    particles = measure_particles(mask, pixel_size, valid)
    tally = tally_particles(particles, area, count_interceptions(mask, valid), pixel_size)
    figures = summarise([tally])
    assert tally.phase is not None
    return MaskSummary(
        area_fraction=figures["area_fraction"],
        count=tally.count,
        d50=figures[f"d50_{figures['unit']}"],
        circularity=figures["circularity"],
        shape_count=tally.phase.shape_count,
        shape_weight=tally.phase.shape_weight,
    )


def summarise(
    fields: Sequence[Tally],
    rolling_direction: str | None = None,
    grain_size: bool = False,
    nodularity: bool = False,
) -> dict[str, Any]:
    """Pool the fields. A name ends in its unit, and a figure that they cannot give is NaN.

    Where only some fields have a scale, lengths and densities come from those alone.
    """
    unit, scaled = common_unit(fields)
    phases = [field.phase for field in fields if field.phase]
    name = "area_fraction" if phases else "box_coverage"
    share = confidence_interval([ratio(field.covered_px, field.field_px) for field in fields])
    density = confidence_interval([_per_million(field, field.field_px) for field in scaled])
    sizes, weights = pooled_sizes(scaled)
    percentiles = weighted_percentiles(sizes, weights, [10, 50, 90])
    figures = {
        name: share.mean,
        "count": sum(field.count for field in fields),
        "unit": unit,
        f"{name}_ci95": share.half_width,
        "relative_accuracy_percent": share.relative_accuracy,
        "fields_needed": share.fields_needed,
        f"measured_area_{THOUSANDS[unit][1]}": sum(_area(f, f.field_px) for f in scaled) / 1e6,
        f"density_per_{THOUSANDS[unit][1]}": density.mean,
        f"density_per_{THOUSANDS[unit][1]}_ci95": density.half_width,
        "size_count": len(sizes),
        **{f"d{p}_{unit}": size for p, size in zip((10, 50, 90), percentiles, strict=True)},
    }
    if phases:
        figures |= _shapes(phases) | _spacings(scaled, unit, rolling_direction)
    if grain_size:
        figures |= _grain_sizes([field for field in fields if field.pixel_size], bool(phases))
    if nodularity:
        figures["nodularity"] = ratio(*np.sum([p.nodule_areas for p in phases], axis=0).tolist())
    return figures


def common_unit(fields: Sequence[Tally]) -> tuple[str, Sequence[Tally]]:
    """The unit that lengths are pooled in, and the fields that have it."""
    scaled = [field for field in fields if field.pixel_size]
    return ("um", scaled) if scaled else ("px", fields)


def pooled_sizes(fields: Sequence[Tally]) -> tuple[np.ndarray, np.ndarray]:
    """The sizes and weights of all objects clear of the border, in fields of one unit."""
    sizes = np.concatenate([field.sizes_px * (field.pixel_size or 1) for field in fields])
    return sizes, np.concatenate([field.weights for field in fields])


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.average(values, weights=weights)) if weights.any() else np.nan


def weighted_percentiles(
    values: np.ndarray, weights: np.ndarray, percents: Sequence[float]
) -> list[float]:
    """Interpolate with each value at the middle of its weight (Hazen's rule, if all are equal)."""
    values, weights = values[weights > 0], weights[weights > 0]
    if not len(values):
        return [np.nan] * len(percents)
    order = np.lexsort((weights, values))
    positions = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp(np.divide(percents, 100), positions, values[order]).tolist()


def _area(field: Tally, pixels: int) -> float:
    return pixels * (field.pixel_size or 1) ** 2


def _per_million(field: Tally, pixels: int) -> float:
    """Objects a square millimetre, or a megapixel, of that many pixels."""
    return 1e6 * ratio(field.count_shares, _area(field, pixels))


def _interceptions(fields: Sequence[Tally]) -> list[float]:
    """The mean N_L along the rows and along the columns, a micrometre or pixel."""
    by_field = [
        [ratio(chords, field.field_px * (field.pixel_size or 1)) for chords in field.phase.chords]
        for field in fields
        if field.phase
    ]
    return np.mean(by_field, axis=0).tolist()


def _shapes(phases: Sequence[Phase]) -> dict[str, float]:
    weight = sum(phase.shape_weight for phase in phases)
    sums = np.sum([phase.shape_sums for phase in phases], axis=0).tolist()
    means = {name: ratio(total, weight) for name, total in zip(SHAPES, sums, strict=True)}
    return {"shape_count": sum(phase.shape_count for phase in phases), **means}


def _spacings(fields: Sequence[Tally], unit: str, rolling: str | None) -> dict[str, float]:
    fraction = float(np.mean([ratio(field.covered_px, field.field_px) for field in fields]))
    horizontal, vertical = _interceptions(fields)
    both = (horizontal + vertical) / 2
    figures = {
        f"interceptions_per_{THOUSANDS[unit][0]}": 1000 * both,
        f"mean_chord_{unit}": stereology.mean_chord(fraction, both),
        f"mean_free_path_{unit}": stereology.mean_free_path(fraction, both),
    }
    if rolling:
        across, along = (
            (vertical, horizontal) if rolling == "horizontal" else (horizontal, vertical)
        )
        bands = stereology.banding(across, along, fraction)
        figures |= {
            "anisotropy_index": bands.anisotropy_index,
            "degree_of_orientation": bands.degree_of_orientation,
            f"band_spacing_{unit}": bands.spacing,
            f"band_free_path_{unit}": bands.free_path,
        }
    return figures


def _grain_sizes(fields: Sequence[Tally], from_masks: bool) -> dict[str, float]:
    """Average over the fields first, then convert. Another phase's area holds no grains."""

    def mean(values: list[float]) -> float:
        known = [value for value in values if not np.isnan(value)]
        return ratio(sum(known), len(known))

    density = mean([_per_million(field, field.covered_px) for field in fields])
    figures = {"grain_size_planimetric": stereology.planimetric_grain_size(density)}
    if from_masks:
        intercept = mean([_spacings([field], "um", None)["mean_chord_um"] for field in fields])
        figures["grain_size_intercept"] = stereology.intercept_grain_size(intercept)
    return figures
