"""The geometry of the plots, as shares of their width and height. The template draws them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mmmetallo.measure.summary import common_unit, pooled_sizes
from mmmetallo.measure.tally import ASPECT_EDGES, Tally

PROFILE_STEPS = 400

Ticks = list[tuple[float, str]]


class Histogram(NamedTuple):
    """Bins of equal width on the page."""

    series: list[list[float]]  # the heights by specimen; empty for one that has no objects
    x_ticks: Ticks
    y_ticks: Ticks
    steps: int = 0  # across the whole plot, for lines that may end before that


def size_histogram(specimens: Sequence[Sequence[Tally]]) -> Histogram | None:
    """On a logarithmic axis, for specimens of one unit."""
    pooled = [pooled_sizes(common_unit(fields)[1]) for fields in specimens]
    ends = [end(sizes) for sizes, _ in pooled if len(sizes) for end in (np.min, np.max)]
    if not ends:
        return None
    low, high = math.log10(max(min(ends), max(ends) / 1e4) / 1.5), math.log10(max(ends) * 1.5)
    most = max(len(sizes) for sizes, _ in pooled)
    edges = np.logspace(low, high, int(np.clip(math.sqrt(most), 9, 23)) // 2 * 2 + 2)
    counts = [np.histogram(s.clip(edges[0]), edges, weights=weights)[0] for s, weights in pooled]
    steps = (1,) if high - low > 2.7 else (1, 2, 5) if high - low > 1 else (1, 1.5, 2, 3, 5, 7)
    marks = [
        step * 10.0**power for power in range(math.floor(low), math.ceil(high)) for step in steps
    ]
    ticks = [((math.log10(mark) - low) / (high - low), f"{mark:g}") for mark in marks]
    ticks = [tick for tick in ticks if 0 <= tick[0] <= 1]
    return _histogram(counts, ticks[:: math.ceil(len(ticks) / 8) or 1])


def roundness_histogram(specimens: Sequence[Sequence[Any]]) -> Histogram | None:
    counts = [np.sum([f.roundness_histogram for f in fields], axis=0) for fields in specimens]
    return _histogram(counts, linear_axis(1)[1]) if np.any(counts) else None


def aspect_histogram(specimens: Sequence[Sequence[Any]]) -> Histogram | None:
    counts = [np.sum([f.aspect_histogram for f in fields], axis=0) for fields in specimens]
    low, high = int(ASPECT_EDGES[0]), int(ASPECT_EDGES[-1])
    ticks = [((mark - low) / (high - low), str(mark)) for mark in range(low, high + 1)]
    return _histogram(counts, ticks) if np.any(counts) else None


def profiles(specimens: Sequence[Sequence[Any]]) -> Histogram | None:
    """Each specimen's layer thickness, with its fields laid end to end."""
    layers = [[(f.layer, f.pixel_size or 1) for f in common_unit(own)[1]] for own in specimens]
    lengths = [sum(layer.length * size for layer, size in own) for own in layers]
    if not any(lengths):
        return None
    end, x_ticks = linear_axis(max(lengths))
    places, series = (np.arange(PROFILE_STEPS) + 0.5) * end / PROFILE_STEPS, []
    for own, length in zip(layers, lengths, strict=True):
        steps = [(h * s, one.length * s / len(one.profile)) for one, s in own for h in one.profile]
        heights, widths = np.array(steps or [(0, 0)]).T
        series.append(np.interp(places[places < length], widths.cumsum() - widths / 2, heights))
    top, y_ticks = linear_axis(max(heights.max(initial=0) for heights in series))
    return Histogram(
        [(heights / top).tolist() for heights in series], x_ticks, y_ticks, len(places)
    )


def linear_axis(largest: float) -> tuple[float, Ticks]:
    """The end of an axis from 0 that holds `largest`, and up to six round ticks on it."""
    largest = largest or 1
    decade = 10.0 ** math.floor(math.log10(largest / 5))
    step = next(k * decade for k in (1, 2, 5, 10) if 5 * k * decade >= largest)
    count = math.ceil(largest / step - 1e-9)
    return count * step, [(k / count, f"{k * step:g}") for k in range(count + 1)]


def _histogram(counts: Sequence[np.ndarray], x_ticks: Ticks) -> Histogram:
    percents = [100 * row / row.sum() if row.any() else row[:0] for row in counts]
    top, y_ticks = linear_axis(max(row.max(initial=0) for row in percents))
    return Histogram([(row / top).tolist() for row in percents], x_ticks, y_ticks)
