"""How sure a mean over fields is. Follows the equations of ASTM E562 and E1245."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

AIMED_ACCURACY = 10  # %RA


class Interval(NamedTuple):
    """NaN stands for what the fields cannot tell: one field gives no interval."""

    mean: float
    half_width: float = math.nan  # at 95 %
    relative_accuracy: float = math.nan  # %RA
    fields_needed: float = math.nan  # to reach the aim, if the scatter stays as it is


def confidence_interval(values: Sequence[float]) -> Interval:
    """The mean of one value a field, ± t(0.975, n - 1) s / √n."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Interval(mean)
    from scipy.special import stdtrit

    deviation = np.std(values, ddof=1)

    def half_width(count: int) -> float:
        return float(stdtrit(count - 1, 0.975) * deviation / math.sqrt(count))

    if mean == 0:
        return Interval(mean, half_width(len(values)))
    aim = abs(mean) * AIMED_ACCURACY / 100
    needed = max(2, int((1.959 * deviation / aim) ** 2))  # a lower bound, as t is always larger
    while half_width(needed) > aim:
        needed += 1
    reached = half_width(len(values))
    return Interval(mean, reached, 100 * reached / abs(mean), needed)


def known_interval(values: Sequence[float] | np.ndarray) -> Interval:
    """`confidence_interval` of the values that are not NaN."""
    return confidence_interval([value for value in values if not math.isnan(value)] or [math.nan])


def difference(first: Sequence[float], second: Sequence[float], comparisons: int = 1) -> Interval:
    """The second mean less the first, by Welch's t, with two or more values of each.

    The interval is widened so that all of the `comparisons` hold together at 95 % (Bonferroni).
    """
    from scipy.special import stdtrit

    counts = np.array([len(first), len(second)])
    variances = np.array([np.var(first, ddof=1), np.var(second, ddof=1)]) / counts
    step = float(np.mean(second) - np.mean(first))
    if not variances.any():
        return Interval(step, 0)
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return Interval(step, float(stdtrit(freedom, 1 - 0.025 / comparisons) * variances.sum() ** 0.5))
