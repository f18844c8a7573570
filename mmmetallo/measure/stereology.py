"""The equations of ASTM E1245, E1268 and E112 and of ISO 945-4. An undefined result is NaN."""

import math
from typing import NamedTuple

import numpy as np

NODULE_ROUNDNESS = 0.6
NODULE_MIN_FERET_UM = 10


class Banding(NamedTuple):
    anisotropy_index: float
    degree_of_orientation: float
    spacing: float
    free_path: float


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan


def count_interceptions(mask: np.ndarray, valid: np.ndarray | None = None) -> tuple[float, float]:
    """The chords of a boolean mask, or of an id image's objects, along all rows and all columns.

    Each end of a chord counts half, so that a chord cut by the border counts half.
    """

    def chords(one: tuple[slice, ...], other: tuple[slice, ...]) -> float:
        crossed = mask[one] != mask[other]
        if valid is not None:
            crossed &= valid[one] & valid[other]
        if mask.dtype == bool:
            return np.count_nonzero(crossed) / 2
        return (np.count_nonzero(mask[one][crossed]) + np.count_nonzero(mask[other][crossed])) / 2

    return chords(np.s_[:, 1:], np.s_[:, :-1]), chords(np.s_[1:, :], np.s_[:-1, :])


def mean_chord(area_fraction: float, interceptions: float) -> float:
    """A_A / N_L, in the unit of length that N_L is counted on."""
    return ratio(area_fraction, interceptions)


def mean_free_path(area_fraction: float, interceptions: float) -> float:
    """(1 - A_A) / N_L: the mean distance from edge to edge."""
    return ratio(1 - area_fraction, interceptions)


def banding(across: float, along: float, area_fraction: float) -> Banding:
    """From the interceptions a unit of length across and along the rolling direction."""
    return Banding(
        anisotropy_index=ratio(across, along),
        degree_of_orientation=ratio(across - along, across + 0.571 * along),
        spacing=ratio(1, across),
        free_path=mean_free_path(area_fraction, across),
    )


def planimetric_grain_size(grains_per_mm2: float) -> float:
    return 3.321928 * math.log10(grains_per_mm2) - 2.954 if grains_per_mm2 > 0 else math.nan


def intercept_grain_size(intercept_um: float) -> float:
    return -6.643856 * math.log10(intercept_um / 1000) - 3.288 if intercept_um > 0 else math.nan


def nodule_areas(area: np.ndarray, feret_um: np.ndarray, roundness: np.ndarray) -> np.ndarray:
    """The area of the round particles and of all that are large enough: nodularity's two terms."""
    rated = feret_um >= NODULE_MIN_FERET_UM
    return np.array([area[rated & (roundness >= NODULE_ROUNDNESS)].sum(), area[rated].sum()])
