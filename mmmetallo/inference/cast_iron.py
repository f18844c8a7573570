"""Graphite and pearlite in cast iron, told apart by shade, shape and surroundings.

A shade runs from 0 for the darkest graphite to 1 for ferrite. Lengths are shares of the typical
nodule's radius, so that neither exposure nor magnification needs setting.
"""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from mmmetallo import __version__
from mmmetallo.imaging import to_grey
from mmmetallo.inference.model import Particles
from mmmetallo.tasks import Masks, ModelCard

GRAPHITE, PEARLITE = 1, 2  # in the mask
FERRITE_GREY = 200  # once the light is even
EDGE = 0.5  # the shade at the outline of graphite
DEEPER_EDGES = (0.3, 0.15)  # at which a nodule may come loose from the pearlite around it
BLACK, PALEST_NODULE, PALEST_PEARLITE = 0.15, 0.4, 0.72  # shades
ETCHED_LINES, ETCHED_PATCHES = 0.004, 0.02  # shares of the area; more of either shows an etch
MOTTLE = 0.25  # by which the inside of one particle may vary in shade
# An etched section is trusted if nodules make up these shares of its area and of its graphite.
LEAST_NODULES, LEAST_ROUND = 0.015, 0.3

NO_CONTRAST = "It shows no dark graphite in a bright matrix."
NO_NODULES = "It is etched or lined, and has too few nodules by which to tell the graphite."
NOT_GRAPHITE = "Over a quarter of it is as dark as graphite, more than any cast iron holds."


class Blob(NamedTuple):
    window: tuple[slice, slice]
    inside: np.ndarray  # of the window
    shade: float  # the median
    pale_shade: float  # the upper quartile
    palest_core: float  # the 95th percentile, away from the outline
    contrast: float  # with the ring around it
    is_round: bool


class Section(NamedTuple):
    grey: np.ndarray  # evenly lit, and like ferrite outside the specimen
    black: float
    radius: float  # of the typical nodule, in pixels

    def darker_than(self, shade: float, blur: float = 0) -> np.ndarray:
        grey = cv2.GaussianBlur(self.grey, (0, 0), blur) if blur else self.grey
        return (grey < self.black + shade * (FERRITE_GREY - self.black)).view(np.uint8)

    def shade_of(self, greys: np.ndarray, percent: float = 50) -> float:
        return float(np.percentile(greys, percent) - self.black) / (FERRITE_GREY - self.black)

    @property
    def line_width(self) -> int:
        """Half the width of a grain boundary, at the most."""
        return max(1, round(self.radius / 8))


class CastIronModel:
    name = "cast-iron"
    sha256 = hashlib.sha256(f"cast-iron {__version__}".encode()).hexdigest()
    card = ModelCard(
        Masks.task,
        ("graphite", "pearlite"),
        background="ferrite",
        description="Rules on shade and shape, with no training. Graphite is black or round and has"
        " a sharp edge. In an etched section, other dark patches are pearlite, and lines are grain"
        " boundaries.",
    )

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Masks:
        grey = _evenly_lit(to_grey(image), valid)
        area = grey.size if valid is None else int(np.count_nonzero(valid))
        black = _darkest(grey, area)
        if not area or black > 0.7 * FERRITE_GREY:
            return Masks(np.zeros_like(grey), unfamiliar=NO_CONTRAST)
        section = Section(grey, black, 0)
        section = section._replace(radius=_typical_radius(section.darker_than(BLACK * 2, blur=1)))
        if _is_etched(section, area):
            graphite, nodules = _graphite_among_pearlite(section)
            mask = np.where(graphite, np.uint8(GRAPHITE), PEARLITE * _pearlite(section, graphite))
            is_nodular = nodules > max(LEAST_NODULES * area, LEAST_ROUND * graphite.sum())
            found = Masks(mask, unfamiliar=None if is_nodular else NO_NODULES)
        else:
            found = Masks(_polished_graphite(section), unseen=(PEARLITE - 1,))
        if np.count_nonzero(found.mask == GRAPHITE) > area / 4:
            found = replace(found, unfamiliar=NOT_GRAPHITE)
        return found if valid is None else found.within(valid)


def _evenly_lit(grey: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """Divide by a quadratic surface through the brightest phase."""
    step = max(1, max(grey.shape) // 200)
    coarse = cv2.blur(np.ascontiguousarray(grey[::step, ::step]), (2, 2)).astype(float)
    seen = np.ones(coarse.shape, bool) if valid is None else valid[::step, ::step]
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in coarse.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    light = np.full(coarse.shape, np.percentile(coarse[seen], 98) if seen.any() else 255)
    for _ in range(4):
        if np.count_nonzero(bright := seen & (coarse > 0.85 * light)) > 0.1 * seen.sum():
            light = terms @ np.linalg.lstsq(terms[bright], coarse[bright], rcond=None)[0]
    light = cv2.resize(light.clip(1, 255).round().astype(np.uint8), grey.shape[::-1])
    even = cv2.divide(grey, light, scale=FERRITE_GREY)
    return even if valid is None else np.where(valid, even, np.uint8(FERRITE_GREY))


def _darkest(grey: np.ndarray, area: int) -> float:
    """The grey below which 1.5 % of the specimen lies. An iron has more graphite than that."""
    counts = cv2.calcHist([cv2.blur(grey, (3, 3))], [0], None, [256], [0, 256]).ravel()
    return float(np.searchsorted(counts.cumsum(dtype=float), 0.015 * area))


def _typical_radius(dark: np.ndarray) -> float:
    """Of the largest disc in each dark region: the median, weighted by that disc's area."""
    radii = np.sort([_depth(inside).max() for _, inside in _regions(dark, 1, 10)] or [1])
    return float(radii[np.searchsorted(np.cumsum(radii**2), np.sum(radii**2) / 2)])


def _is_etched(section: Section, area: int) -> bool:
    """Whether it has grain boundaries, or grey patches, away from the graphite."""
    width = section.line_width
    near = cv2.dilate(_opened(section.darker_than(PALEST_NODULE), width), _disc(2 * width))
    grey = section.darker_than(0.8) & (near == 0)
    patches = _opened(grey & section.darker_than(PALEST_PEARLITE), 2 * width)
    sizes = cv2.connectedComponentsWithStats(grey & ~_opened(grey, width))[2][1:]
    lines = sizes[np.hypot(sizes[:, 2], sizes[:, 3]) > 2 * section.radius, cv2.CC_STAT_AREA].sum()
    return bool(lines > ETCHED_LINES * area or patches.sum() > ETCHED_PATCHES * area)


def _polished_graphite(section: Section) -> np.ndarray:
    """Cut midway between the graphite's own median and the matrix."""
    middle = section.shade_of(section.grey[section.darker_than(EDGE).view(bool)])
    return _without_holes(section.darker_than((1 + middle) / 2, blur=0.7), section.radius)


def _graphite_among_pearlite(section: Section) -> tuple[np.ndarray, int]:
    """Take dark regions that are graphite throughout; cut the others again, deeper.

    Also returns the area of the large, round ones.
    """
    width, graphite, nodules = section.line_width, np.zeros_like(section.grey), 0
    for edge in (EDGE, *DEEPER_EDGES):
        regions = _opened(section.darker_than(edge, blur=0.7), width) & ~graphite
        for blob in _blobs(section, _without_holes(regions, section.radius)):
            is_black = blob.shade < BLACK and blob.pale_shade < edge / 2 and blob.contrast > 0.4
            is_nodule = blob.is_round and blob.shade < PALEST_NODULE and blob.contrast > 0.6 * edge
            is_mixed = blob.palest_core > blob.shade + MOTTLE and edge != DEEPER_EDGES[-1]
            is_large = blob.inside.sum() > section.radius**2
            # Pearlite has small dark spots of its own.
            if (is_black or is_nodule) and not is_mixed and (is_large or blob.contrast > 0.6):
                # The opening has rounded its outline, and a deeper cut has shrunk it.
                grown = cv2.dilate(blob.inside, _disc(1 if edge == EDGE else width))
                near = section._replace(grey=section.grey[blob.window])
                dark = near.darker_than(blob.shade + blob.contrast / 2, blur=0.7)
                graphite[blob.window] |= blob.inside | (grown & dark)
                nodules += int(blob.inside.sum()) if is_nodule and is_large else 0
    return graphite, nodules


def _pearlite(section: Section, graphite: np.ndarray) -> np.ndarray:
    """Grey patches wider than a grain boundary, or than the shadow around a nodule."""
    width = section.line_width
    grey = section.darker_than(PALEST_PEARLITE, blur=width / 2)
    patches = _opened(grey & (cv2.dilate(graphite, _disc(width)) == 0), width + 1)
    pearlite = np.zeros_like(graphite)
    for window, inside in _regions(patches, width, section.radius**2 / 3):
        if section.shade_of(section.grey[window][inside > 0]) < 0.6:  # else a stain
            pearlite[window] |= cv2.dilate(inside, _disc(width))
    return pearlite & grey


def _blobs(section: Section, regions: np.ndarray) -> Iterator[Blob]:
    reach = 2 * section.line_width + 1
    for window, inside in _regions(regions, reach, 10):
        greys, distance = section.grey[window], _depth(1 - inside)
        ring = (distance > reach / 2) & (distance <= reach)
        outline = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
        disc = math.pi * (cv2.minEnclosingCircle(outline)[1] + 0.5) ** 2
        shade, pale_shade = (section.shade_of(greys[inside > 0], percent) for percent in (50, 75))
        core = greys[_depth(inside) > 2]
        palest = section.shade_of(core, 95) if core.size else shade
        contrast = section.shade_of(greys[ring]) - shade if ring.any() else 0
        yield Blob(window, inside, shade, pale_shade, palest, contrast, inside.sum() > 0.7 * disc)


def _regions(
    mask: np.ndarray, margin: int, least_area: float
) -> Iterator[tuple[tuple[slice, slice], np.ndarray]]:
    """Each connected region's window, and its pixels in that window."""
    _, ids, sizes, _ = cv2.connectedComponentsWithStats(mask)
    for number, (x, y, width, height, area) in enumerate(sizes.tolist()[1:], 1):
        if area >= least_area:
            window = np.s_[
                max(0, y - margin) : y + height + margin, max(0, x - margin) : x + width + margin
            ]
            yield window, (ids[window] == number).view(np.uint8)


def _without_holes(mask: np.ndarray, radius: float) -> np.ndarray:
    """Fill what glints inside a nodule, but not the ferrite that graphite or pearlite encloses."""
    _, ids, sizes, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    return mask | (sizes[:, cv2.CC_STAT_AREA] < radius**2 / 2)[ids]


def _depth(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(mask, cv2.DIST_L2, 5).clip(max=max(mask.shape))


def _opened(mask: np.ndarray, radius: int) -> np.ndarray:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, _disc(radius))


def _disc(radius: int) -> np.ndarray:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (x * x + y * y <= radius * (radius + 0.8)).view(np.uint8)
