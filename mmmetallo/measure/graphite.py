"""Nodularity, nodule count and size classes (ISO 945), given only for what may be graphite."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mmmetallo.measure.confidence import known_interval
from mmmetallo.measure.particles import Table
from mmmetallo.measure.stereology import NODULE_MIN_FERET_UM, NODULE_ROUNDNESS, nodule_areas, ratio

SIZE_CLASSES = (8, 7, 6, 5, 4, 3, 2, 1)
_CLASS_STARTS_UM = (15, 30, 60, 120, 250, 500, 1000)  # of 7 to 1
# Shares of the field. An iron has up to about 15 % of graphite; a few large nodules may fill more.
MUCH, TOO_MUCH = 0.2, 0.4
HAIRLINE_PX = 2  # the mean width below which a particle is a hairline
MANY_HAIRLINES = 0.08  # as a share of the particles that are large enough to be rated
MANY_NODULES = 0.3  # as a share of the area of all particles


class Graphite(NamedTuple):
    """One class in one field, if it is taken as graphite."""

    round_um2: float
    rated_um2: float
    nodules_per_mm2: float
    class_areas: np.ndarray  # in the order of SIZE_CLASSES
    objection: str  # why it is plainly no graphite, or empty


def rate_graphite(particles: Table, field_px: int, pixel_size: float) -> Graphite:
    area, feret = particles["area_px"] * pixel_size**2, particles["feret_px"] * pixel_size
    is_large = particles["counted"] & (feret >= NODULE_MIN_FERET_UM)
    is_cut, roundness = particles["touches_border"], particles["roundness"]
    rated = is_large & ~is_cut
    round_um2, rated_um2 = nodule_areas(area[rated], feret[rated], roundness[rated]).tolist()
    nodules = float(np.where(is_cut, 0.5, 1)[is_large & (roundness >= NODULE_ROUNDNESS)].sum())
    classes = np.digitize(feret[rated], _CLASS_STARTS_UM)
    return Graphite(
        round_um2,
        rated_um2,
        1e6 * nodules / (field_px * pixel_size**2),
        np.bincount(classes, (area * particles["weight"])[rated], len(SIZE_CLASSES)),
        _objection(particles, is_large, field_px),
    )


def summarise_graphite(fields: Sequence[Graphite]) -> dict[str, Any]:
    """Nodularity pools the fields' areas. Its interval is that of the fields' own values."""
    objections = [field.objection for field in fields if field.objection]
    kept = [field for field in fields if not field.objection]
    if len(objections) > len(kept):  # the rest may have passed by chance
        kept = []
    own_values = known_interval([ratio(field.round_um2, field.rated_um2) for field in kept])
    count = known_interval([field.nodules_per_mm2 for field in kept])
    areas = sum((field.class_areas for field in kept), np.zeros(len(SIZE_CLASSES)))
    return {
        "nodularity": ratio(sum(f.round_um2 for f in kept), sum(f.rated_um2 for f in kept)),
        "nodularity_ci95": own_values.half_width,
        "nodules_per_mm2": count.mean,
        "nodules_per_mm2_ci95": count.half_width,
        "size_class": SIZE_CLASSES[areas.argmax()] if areas.any() else math.nan,
        **{
            f"size_class_{number}_share": ratio(area, float(areas.sum()))
            for number, area in zip(SIZE_CLASSES, areas.tolist(), strict=True)
        },
        "not_graphite": objections[0] if objections else "",
    }


def _objection(particles: Table, is_large: np.ndarray, field_px: int) -> str:
    area = particles["area_px"]
    share = area.sum() / field_px
    round_share = ratio(area[particles["roundness"] >= NODULE_ROUNDNESS].sum(), area.sum())
    if share > TOO_MUCH or (share > MUCH and round_share < 0.5):
        return f"it covers {100 * share:.0f} % of a field, and graphite rarely exceeds 15 %"
    is_network = (area > area.sum() / 2) & (particles["solidity"] < 0.5)
    if (is_network & (particles["feret_px"] ** 2 > field_px / 2)).any():
        return "most of it is one network across the field"
    is_hairline = is_large & (2 * area / particles["perimeter_px"] < HAIRLINE_PX)
    if is_hairline.sum() > max(2, MANY_HAIRLINES * is_large.sum()) and round_share > MANY_NODULES:
        return "hairlines run between its nodules, as grain boundaries and scratches do"
    return ""
