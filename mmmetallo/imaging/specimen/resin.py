"""The resin in which a section is mounted."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from mmmetallo.imaging.reading import to_grey
from mmmetallo.imaging.specimen.grid import at_full_size, grown, shrunk, step_for, thinned

# The brightest that resin may be, as a share of the metal's grey level. It may be brighter where
# it has shrunk away from the metal and left a dark gap.
BRIGHTEST, BRIGHTEST_BEYOND_A_GAP = 0.5, 0.8
SMALLEST_SECTION = 0.12  # of the picture
SIDE_COVERED = 0.85  # a region takes a side of the picture if it covers this share of it
# A region's bulge is the share of it that lies within the section's convex hull. Resin has less
# than this, and a round pore in a corner has 0.36.
BULGE = 0.15
BLURRED_EDGE, CRUMBS = 2, 8  # pixels


def find_resin(image: np.ndarray, valid: np.ndarray) -> np.ndarray | None:
    """What is dark, has no structure of its own, and lies beyond the edge of the section.

    Resin takes a whole side of the picture, or cuts off a corner. A pore bulges into the metal.
    """
    step = step_for(image, 2**18)
    grey, seen = cv2.medianBlur(to_grey(thinned(image, step)), 3), thinned(valid, step)
    # Compression leaves crumbs of a mosaic's fill, which would hide the resin from the frame.
    for inset in (0,) if seen.all() else (0, CRUMBS // step + 2):
        inner = shrunk(np.pad(seen, 1), inset)[1:-1, 1:-1]
        for level in _levels(grey, inner) if inner.any() else ():
            resin = _beyond_the_section((grey < level) & inner, inner)
            if resin.any() and _looks_like_resin(grey, resin, inner & ~resin):
                resin |= grown(resin, 2 * inset) & ~inner
                resin = at_full_size(resin, step, image, partial(_is_darker, level=level))
                return grown(resin, BLURRED_EDGE + step // 4)
    return None


def _is_darker(image: np.ndarray, level: float) -> np.ndarray:
    return to_grey(image) < level


def _sides(image: np.ndarray, seen: np.ndarray) -> Iterator[np.ndarray]:
    """The outermost values that are seen, from each of the four sides."""
    for turns in range(4):
        values, mask = np.rot90(image, turns), np.rot90(seen, turns)
        columns = np.flatnonzero(mask.any(axis=0))
        yield values[mask.argmax(axis=0)[columns], columns]


def _levels(grey: np.ndarray, seen: np.ndarray) -> list[float]:
    """Grey levels that may part resin from metal: midway from each side or corner to the rest."""
    counts = np.bincount(grey[seen], minlength=256)
    levels: list[float] = []
    for side in _sides(grey, seen):
        end = len(side) // 12 + 1
        for outer in (np.median(part) for part in (side, side[:end], side[-end:])):
            lowest = int(max(outer / BRIGHTEST_BEYOND_A_GAP, outer + 25))
            brighter = counts[lowest:].cumsum()
            if brighter.size and brighter[-1] >= SMALLEST_SECTION * counts.sum():
                levels.append((outer + lowest + np.searchsorted(brighter, brighter[-1] / 2)) / 2)
    levels.sort()
    distinct = levels[:1]
    for level in levels:
        if level > distinct[-1] + 15:
            distinct.append(level)
    return distinct[:3]


def _beyond_the_section(dark: np.ndarray, seen: np.ndarray) -> np.ndarray:
    reach = max(2, round(np.sqrt(dark.size) / 130))
    section = _section(seen & ~dark, seen, reach)
    if not section.any():
        return section
    regions = _Regions(seen & ~section, section)
    is_resin = regions.outermost(seen)
    resin = is_resin[regions.labels]
    is_lamella = regions.depth[is_resin].max(initial=0) <= 3 * reach and dark[section].mean() > 0.15
    if not resin.any() or is_lamella or regions.has_peers(is_resin):
        return np.zeros_like(dark)
    if resin.sum() > section.sum() and _is_a_particle(section, resin, dark, seen):
        return np.zeros_like(dark)
    resin |= (regions.bulge < 2 * BULGE)[regions.labels]  # with resin in view, less doubt is left
    return resin | (grown(resin, reach) & dark)  # the crevices that closing took


class _Regions:
    """The connected parts of all that is not the section. Number 0 is the section."""

    def __init__(self, rest: np.ndarray, section: np.ndarray) -> None:
        count, labels, stats, _ = cv2.connectedComponentsWithStats(
            rest.view(np.uint8), connectivity=4
        )
        self.labels: np.ndarray = labels
        self.areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
        self.crosses = (stats[:, 2:4] >= 0.95 * np.array(rest.shape[::-1])).any(axis=1)
        self.depth = np.zeros(count, np.float32)
        distance = cv2.distanceTransform(rest.view(np.uint8), cv2.DIST_C, 3)
        np.maximum.at(self.depth, self.labels[rest], distance[rest])
        outlines, _ = cv2.findContours(
            section.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        hull = np.zeros(rest.shape, np.uint8)
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), (1,))
        self.bulge = np.bincount(self.labels[hull > 0], minlength=count) / self.areas.clip(1)
        self.bulge[0] = 1

    def outermost(self, seen: np.ndarray) -> np.ndarray:
        """Those that take a side, or cut off a corner and are larger than the pores."""
        chosen = np.zeros(len(self.areas), bool)
        for side in _sides(self.labels, seen):
            outside = side[self.bulge[side] < 0.9]
            if len(outside) >= SIDE_COVERED * len(side):
                chosen[outside] = True
        pores = np.sort(self.areas[(self.bulge >= BULGE) & ~chosen])
        large = max(0.004 * seen.sum(), 2 * pores[-3:][0])
        return chosen | ((self.bulge < BULGE) & (self.areas >= large))

    def has_peers(self, chosen: np.ndarray) -> bool:
        """Of the bands or patches of a coarse dark phase, some happen to lie outermost."""
        peers = ~chosen & (self.depth > self.depth[chosen].max() / 4)
        if np.average(self.bulge[chosen], weights=self.areas[chosen]) < 1.5 * BULGE:
            peers &= self.crosses  # no patch has so smooth an edge
        return bool(self.areas[peers].sum() > self.areas[chosen].sum() / 4)


def _is_a_particle(
    section: np.ndarray, resin: np.ndarray, dark: np.ndarray, seen: np.ndarray
) -> bool:
    """Whether the smaller, bright part of a picture is rather a phase in a dark matrix."""
    pores, others = (
        cv2.connectedComponents(shrunk(spots, 2).view(np.uint8))[0] - 1
        for spots in (dark & ~resin, resin & ~dark)
    )
    is_large = section.sum() >= 0.3 * seen.sum()
    if is_large and pores >= 5:  # the others are the resin's filler
        return False
    takes_a_side = any(side.mean() >= SIDE_COVERED for side in _sides(section, seen))
    return others >= 3 or not (takes_a_side or is_large)


def _section(bright: np.ndarray, seen: np.ndarray, reach: int) -> np.ndarray:
    """The large pieces of metal, with their cracks and etched boundaries closed."""
    solid = shrunk(grown(grown(shrunk(bright, 1), 1), reach) | ~seen, reach) & seen
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8), connectivity=4)
    is_large = stats[:, cv2.CC_STAT_AREA] >= SMALLEST_SECTION * seen.sum()
    is_large[0] = False
    return is_large[labels]


def _looks_like_resin(grey: np.ndarray, resin: np.ndarray, section: np.ndarray) -> bool:
    depth = cv2.distanceTransform((~section).view(np.uint8), cv2.DIST_L1, 3)
    core = resin & (depth >= min(12, np.median(depth[resin])))  # beyond the gap
    own, metal = np.median(grey[core]), np.median(grey[section])
    low, high = np.percentile(grey[core], (20, 80))
    if high - low > 0.3 * (metal - own):  # grains or particles, where resin has only its filler
        return False
    rim, far_rim = resin & grown(section, 6), section & grown(resin, 5) & ~grown(resin, 1)
    if not far_rim.any():
        return False
    # Light that fades towards the corners has no edge.
    if np.median(grey[far_rim]) - np.median(grey[rim]) < 0.4 * (metal - own):
        return False
    darkest_nearby = cv2.erode(grey, np.ones((9, 9), np.uint8))
    has_gap = np.median(darkest_nearby[resin & grown(section, 1)]) < 0.6 * own
    if own > (BRIGHTEST_BEYOND_A_GAP if has_gap else BRIGHTEST) * metal:
        return False
    return not _has_pores(grey, core, own)


def _has_pores(grey: np.ndarray, core: np.ndarray, level: float) -> bool:
    """A dark layer of the specimen has pores and cracks that are darker still."""
    depth = cv2.medianBlur(grey, 21).astype(np.int16) - grey
    spread = 1.48 * np.median(abs(depth[core]))
    pores = core & (depth > max(4 * spread, 0.3 * level, 10))
    count, labels = cv2.connectedComponents(pores.view(np.uint8))
    areas = np.bincount(labels[pores], minlength=count)
    areas[np.unique(labels[~shrunk(core, 1)])] = 0  # the gap
    return bool(np.count_nonzero(areas) >= 8 and areas.sum() > 0.003 * core.sum())
