"""What is kept of one class in one field: little enough to hold for thousands of fields."""

from dataclasses import dataclass

import numpy as np

from mmmetallo.measure.grains import Grains, count_grains
from mmmetallo.measure.graphite import Graphite, rate_graphite
from mmmetallo.measure.layer import Layer
from mmmetallo.measure.particles import Table

SHAPES = ("circularity", "roundness", "aspect_ratio", "solidity")
ROUNDNESS_EDGES = np.linspace(0, 1, 21)
ASPECT_EDGES = np.linspace(1, 5, 21)  # longer objects go into the last bin


@dataclass(frozen=True)
class Tally:
    """The counts and sizes that boxes and particles both give."""

    pixel_size: float | None
    field_px: int  # the valid area
    covered_px: int
    below_min_size: int  # objects that are in `covered_px`, and in nothing else
    count: int
    count_shares: float  # the count with cut objects as halves, and those in a corner as quarters
    sizes_px: np.ndarray  # of the objects clear of the border, as are the weights
    weights: np.ndarray
    largest_px: float  # of all that count: one that the border cuts is at least as large
    grains: Grains  # the objects, if each is taken as one grain


@dataclass(frozen=True)
class ParticleTally(Tally):
    """Adds what needs an outline: chords, shapes, graphite and layers."""

    chords: tuple[float, float]  # along the rows and along the columns
    shape_count: int
    shape_weight: float
    heaviest_shape: float  # the largest single weight
    shape_sums: np.ndarray  # weighted, in the order of SHAPES
    roundness_histogram: np.ndarray
    aspect_histogram: np.ndarray
    aspects: np.ndarray  # beside `sizes_px`; NaN where a particle is too small for a shape
    graphite: Graphite | None  # None without a scale
    layer: Layer = Layer()  # noqa: RUF009  (it is immutable)
    graphite_px: int = 0  # the area of other classes that are graphite
    matrix_px: float = np.nan  # the area of no class; unknown if a class could not be seen


def tally_particles(
    particles: Table, field_px: int, chords: tuple[float, float], pixel_size: float | None
) -> ParticleTally:
    weights = shape_weights(particles)
    inside = particles["counted"] & ~particles["touches_border"]
    histogram, _ = np.histogram(particles["roundness"], ROUNDNESS_EDGES, weights=weights)
    aspects = particles["aspect_ratio"].clip(ASPECT_EDGES[0], ASPECT_EDGES[-1])
    covered_px = int(particles["area_px"].sum())
    grains = count_grains(particles, particles["area_px"], chords)
    return ParticleTally(
        **vars(_tally(particles, "diameter_px", field_px, covered_px, pixel_size, grains)),
        chords=chords,
        shape_count=int(np.count_nonzero(weights)),
        shape_weight=float(weights.sum()),
        heaviest_shape=float(weights.max(initial=0)),
        shape_sums=np.array([(particles[name] * weights).sum() for name in SHAPES]),
        roundness_histogram=histogram,
        aspect_histogram=np.histogram(aspects, ASPECT_EDGES, weights=weights)[0],
        aspects=np.where(weights > 0, particles["aspect_ratio"], np.nan)[inside].astype(np.float32),
        graphite=rate_graphite(particles, field_px, pixel_size) if pixel_size else None,
    )


def tally_boxes(boxes: Table, field_px: int, covered_px: int, pixel_size: float | None) -> Tally:
    grains = count_grains(boxes, boxes["box_area_px"])._replace(area_px=covered_px)
    return _tally(boxes, "box_size_px", field_px, covered_px, pixel_size, grains)


def shape_weights(particles: Table) -> np.ndarray:
    return particles["weight"] * (particles["counted"] & ~particles["too_small_for_shape"])


def _tally(
    table: Table,
    size: str,
    field_px: int,
    covered_px: int,
    pixel_size: float | None,
    grains: Grains,
) -> Tally:
    counted = table["counted"]
    inside = counted & ~table["touches_border"]
    return Tally(
        pixel_size=pixel_size,
        field_px=field_px,
        covered_px=covered_px,
        below_min_size=int(np.count_nonzero(~counted)),
        count=int(np.count_nonzero(counted)),
        count_shares=float(table["count_share"][counted].sum()),
        sizes_px=table[size][inside],
        weights=table["weight"][inside],
        largest_px=float(table[size][counted].max(initial=0)),
        grains=grains,
    )
