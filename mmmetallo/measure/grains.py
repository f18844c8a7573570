"""The grain size number of ASTM E112, given only where the grains were parted."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mmmetallo.measure.confidence import confidence_interval
from mmmetallo.measure.particles import Table
from mmmetallo.measure.stereology import intercept_grain_size, planimetric_grain_size, ratio

MOST_OF_THE_AREA = 0.5  # if one grain holds more than this share, the grains were not parted
AGREE_WITHIN = 1  # the two G of an equiaxed structure differ by up to about 0.5


class Grains(NamedTuple):
    """The grains of one class in one field. Another phase's area holds no grains."""

    number: float  # cut grains as halves, and those in a corner as quarters
    area_px: float
    largest_px: float
    chords: float = math.nan  # the mean of those along the rows and along the columns
    are_numbered: bool = True  # False for those of a mask, whose boundary lines may have gaps


def count_grains(
    objects: Table, areas: np.ndarray, chords: Sequence[float] = (math.nan,)
) -> Grains:
    count = float(objects["count_share"][objects["counted"]].sum())
    return Grains(count, float(areas.sum()), float(areas.max(initial=0)), sum(chords) / 2)


def grain_sizes(fields: Sequence[tuple[Grains, float]]) -> dict[str, float]:
    """From each field's grains and pixel size. N_A and the chord are averaged, then converted."""
    holding = [(grains, size) for grains, size in fields if grains.area_px]
    parted = [(grains, size) for grains, size in holding if _are_parted(grains)]
    unparted = len(holding) - len(parted)
    if unparted > len(parted):  # the rest may have passed by chance
        parted = []
    densities = [1e6 * grains.number / (grains.area_px * size**2) for grains, size in parted]
    chords = [size * ratio(grains.area_px, grains.chords) for grains, size in parted]
    return {
        **_with_interval("grain_size_planimetric", densities, planimetric_grain_size),
        **_with_interval("grain_size_intercept", chords, intercept_grain_size),
        "unparted_fields": unparted,
    }


def _are_parted(grains: Grains) -> bool:
    if grains.largest_px > MOST_OF_THE_AREA * grains.area_px:
        return False
    planimetric = planimetric_grain_size(1e6 * grains.number / grains.area_px)
    intercept = intercept_grain_size(ratio(grains.area_px, grains.chords))
    return grains.are_numbered or abs(planimetric - intercept) <= AGREE_WITHIN


def _with_interval(
    name: str, values: Sequence[float], to_number: Callable[[float], float]
) -> dict[str, float]:
    mean, half_width, *_ = confidence_interval(values or [math.nan])
    ends = np.sort([to_number(mean - half_width), to_number(mean + half_width)]).tolist()
    low, high = ends if mean > half_width else (math.nan, math.nan)
    return {name: to_number(mean), f"{name}_low": low, f"{name}_high": high}
