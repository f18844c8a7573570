"""The figures of one class in one field, or pooled over the fields of a specimen."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mmmetallo.measure import stereology
from mmmetallo.measure.confidence import confidence_interval, known_interval
from mmmetallo.measure.grains import grain_sizes
from mmmetallo.measure.graphite import summarise_graphite
from mmmetallo.measure.layer import summarise_layers
from mmmetallo.measure.stereology import ratio
from mmmetallo.measure.tally import SHAPES, ParticleTally, Tally

Figures = dict[str, Any]  # a name ends in its unit; a figure that the fields cannot give is NaN
AnyTally = TypeVar("AnyTally", bound=Tally)

PERCENTS = (10, 50, 90)
# D90 over D10, by area. An even structure gives about 3, and two sizes that are 4 G apart over 6.
DUPLEX_SPREAD, FEWEST_FOR_DUPLEX = 5.5, 30
# For each unit of length, the names of a thousand of it and of that length squared.
THOUSANDS = {"um": ("mm", "mm2"), "px": ("kpx", "mpx")}


class Asked(NamedTuple):
    """The figures that are given only on request."""

    rolling_direction: str | None = None
    grain_size: bool = False
    nodularity: bool = False
    pearlite_share: bool = False
    layer: bool = False
    matrix_fraction: bool = False
    spheroidised_aspect: float | None = None


def summarise_objects(fields: Sequence[Tally], share_name: str) -> Figures:
    """Amount, number and size. Where only some fields have a scale, sizes come from those."""
    unit, scaled = common_unit(fields)
    area_unit = THOUSANDS[unit][1]
    share = confidence_interval([ratio(field.covered_px, field.field_px) for field in fields])
    density = confidence_interval([1e6 * ratio(f.count_shares, _area(f)) for f in scaled])
    sizes, weights = pooled_sizes(scaled)
    percentiles = weighted_percentiles(sizes, weights, PERCENTS)
    by_area = weighted_percentiles(sizes, weights * sizes**2, PERCENTS)
    return {
        share_name: share.mean,
        "count": sum(field.count for field in fields),
        "below_min_size": sum(field.below_min_size for field in fields),
        "unit": unit,
        f"{share_name}_ci95": share.half_width,
        "relative_accuracy_percent": share.relative_accuracy,
        "fields_needed": share.fields_needed,
        f"measured_area_{area_unit}": sum(_area(f) for f in scaled) / 1e6,
        f"density_per_{area_unit}": density.mean,
        f"density_per_{area_unit}_ci95": density.half_width,
        "size_count": len(sizes),
        "heaviest_share": ratio(float(weights.max(initial=0)), float(weights.sum())),
        **{f"d{p}_{unit}": size for p, size in zip(PERCENTS, percentiles, strict=True)},
        **{f"d{p}_area_{unit}": size for p, size in zip(PERCENTS, by_area, strict=True)},
        f"largest_{unit}": max(f.largest_px * (f.pixel_size or 1) for f in scaled),
    }


def summarise_particles(fields: Sequence[ParticleTally], asked: Asked) -> Figures:
    unit, scaled = common_unit(fields)
    figures = summarise_objects(fields, "area_fraction") | _shapes(fields)
    in_shapes = ratio(max(f.heaviest_shape for f in fields), sum(f.shape_weight for f in fields))
    figures["heaviest_share"] = float(np.fmax(figures["heaviest_share"], in_shapes))
    figures |= _spacings(scaled, unit, asked.rolling_direction)
    if asked.grain_size:
        figures |= summarise_grains(fields)
    if asked.nodularity:
        figures |= summarise_graphite([field.graphite for field in fields if field.graphite])
    if asked.pearlite_share:
        share = known_interval([ratio(f.covered_px, f.field_px - f.graphite_px) for f in fields])
        figures |= {"pearlite_share": share.mean, "pearlite_share_ci95": share.half_width}
    if asked.matrix_fraction:
        share = known_interval([ratio(field.matrix_px, field.field_px) for field in fields])
        figures |= {"matrix_fraction": share.mean, "matrix_fraction_ci95": share.half_width}
    if asked.layer:
        figures |= summarise_layers([(f.layer, f.pixel_size or 1) for f in scaled], unit)
    if asked.spheroidised_aspect:
        figures |= _spheroidised(scaled, asked.spheroidised_aspect)
    return figures


def summarise_grains(fields: Sequence[Tally]) -> Figures:
    """The structure is duplex where coarse and fine grains both hold a good part of the area."""
    sizes, weights = pooled_sizes(common_unit(fields)[1])
    fine, coarse = weighted_percentiles(sizes, weights * sizes**2, [10, 90])
    figures = grain_sizes(
        [(field.grains, field.pixel_size) for field in fields if field.pixel_size]
    )
    return figures | {"duplex": len(sizes) >= FEWEST_FOR_DUPLEX and coarse > DUPLEX_SPREAD * fine}


def volume_percentiles(fields: Sequence[Tally]) -> Figures:
    """Of loose particles, each taken as a sphere. They mean nothing for a section."""
    unit, scaled = common_unit(fields)
    sizes, weights = pooled_sizes(scaled)
    percentiles = weighted_percentiles(sizes, weights * sizes**3, PERCENTS)
    return {f"d{p}_volume_{unit}": size for p, size in zip(PERCENTS, percentiles, strict=True)}


def known_mean(values: Sequence[float] | np.ndarray) -> float:
    """The mean of the values that are not NaN."""
    known = [float(value) for value in values if not np.isnan(value)]
    return ratio(sum(known), len(known))


def common_unit(fields: Sequence[AnyTally]) -> tuple[str, Sequence[AnyTally]]:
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


def _area(field: Tally) -> float:
    return field.field_px * (field.pixel_size or 1) ** 2


def _interceptions(fields: Sequence[ParticleTally]) -> list[float]:
    """The mean N_L along the rows and along the columns, a micrometre or pixel."""
    by_field = [
        [ratio(chords, field.field_px * (field.pixel_size or 1)) for chords in field.chords]
        for field in fields
    ]
    return np.mean(by_field, axis=0).tolist()


def _shapes(fields: Sequence[ParticleTally]) -> Figures:
    weight = sum(field.shape_weight for field in fields)
    sums = np.sum([field.shape_sums for field in fields], axis=0).tolist()
    means = {name: ratio(total, weight) for name, total in zip(SHAPES, sums, strict=True)}
    return {"shape_count": sum(field.shape_count for field in fields), **means}


def _spheroidised(fields: Sequence[ParticleTally], limit: float) -> Figures:
    sizes, weights = pooled_sizes(fields)
    aspects = np.concatenate([field.aspects for field in fields])
    weights = weights * ~np.isnan(aspects)
    return {
        "spheroidised_by_number": weighted_mean(aspects <= limit, weights),
        "spheroidised_by_area": weighted_mean(aspects <= limit, weights * sizes**2),
    }


def _spacings(fields: Sequence[ParticleTally], unit: str, rolling: str | None) -> Figures:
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
