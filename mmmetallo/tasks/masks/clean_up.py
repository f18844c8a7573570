"""Choosing which specks to remove, so that count and median size are truest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.measure.particles import MIN_AREA_PX, Table, measure_particles
from mmmetallo.measure.summary import weighted_percentiles
from mmmetallo.tasks.masks.specks import remove_doubtful

CONFIDENCES = (0, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8)
AREAS = (0, *(round(MIN_AREA_PX * 2 ** (step / 2)) for step in range(1, 16)))
# By how much each step to a stricter limit must lower the error. A limit on the area costs more,
# as it removes real particles too.
CONFIDENCE_COST, AREA_COST = 0.003, 0.02
FEW_PARTICLES = 10  # a median of this many counts half


class Example(NamedTuple):
    truth: np.ndarray
    mask: np.ndarray  # as the network gave it
    confidence: np.ndarray


def choose_clean_up(examples: Sequence[Example], classes: int) -> dict[str, tuple]:
    """The card's `speck_confidences`, and then its `speck_areas` for what those leave.

    A few images hold few regions of a wide phase. So the classes, whose best confidences are
    much alike, each weigh the errors of all of them as much as their own.
    """
    true = _measure([example.truth for example in examples], examples, classes)
    found = [
        _measure([_cleaned(each, [limit] * classes) for each in examples], examples, classes)
        for limit in CONFIDENCES
    ]
    errors = np.array([list(map(_error, each, true)) for each in found])
    steps = [_best((own + errors.mean(axis=1)) / 2, CONFIDENCE_COST) for own in errors.T]
    areas = [
        AREAS[_best([_error(found[step][index], true[index], area) for area in AREAS], AREA_COST)]
        for index, step in enumerate(steps)
    ]
    confidences = tuple(CONFIDENCES[step] for step in steps)
    return {"speck_confidences": confidences, "speck_areas": tuple(areas)}


def _cleaned(example: Example, limits: Sequence[float]) -> np.ndarray:
    mask = example.mask.copy()
    remove_doubtful(mask, example.confidence, limits)
    return mask


def _measure(
    masks: Sequence[np.ndarray], examples: Sequence[Example], classes: int
) -> list[list[Table]]:
    """The particles by class and image, where the image is labelled."""
    labelled = [example.truth != IGNORED for example in examples]
    return [
        [
            measure_particles(mask == index, valid=valid)
            for mask, valid in zip(masks, labelled, strict=True)
        ]
        for index in range(1, classes + 1)
    ]


def _best(errors: Sequence[float] | np.ndarray, step_cost: float) -> int:
    return int(np.argmin(errors + step_cost * np.arange(len(errors))))


def _error(found: Sequence[Table], true: Sequence[Table], least_area: int = 0) -> float:
    """The relative errors of a field's count, median size and area, added up."""
    count, median, area, _ = np.transpose([_figures(table, least_area) for table in found])
    true_count, true_median, true_area, whole = np.transpose([_figures(table) for table in true])
    size_errors = np.fmin(abs(np.log(median / true_median)), 1)  # 1 too where there is no median
    return float(
        abs(count - true_count).sum() / max(true_count.sum(), 1)
        + size_errors @ whole / (whole.sum() + FEW_PARTICLES)
        + abs(area - true_area).sum() / max(true_area.sum(), area.sum(), 1)
    )


def _figures(particles: Table, least_area: int = 0) -> tuple[float, ...]:
    """Count, median size, area, and how many particles that median rests on."""
    kept = particles["touches_border"] | (particles["area_px"] >= least_area)
    counted = kept & particles["counted"]
    weights = particles["weight"] * counted
    (median,) = weighted_percentiles(particles["diameter_px"], weights, [50])
    return counted.sum(), median, particles["area_px"][kept].sum(), (weights > 0).sum()
