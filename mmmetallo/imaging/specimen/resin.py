"""The resin in which a section is mounted."""

from collections.abc import Iterator

import cv2
import numpy as np

from mmmetallo.imaging.reading import to_grey
from mmmetallo.imaging.specimen.grid import at_full_size, grown, shrunk, step_for, thinned

BRIGHTEST = 0.5  # of the metal's grey level
BRIGHTEST_BEYOND_A_GAP = 0.8
SMALLEST_SECTION = 0.12  # of the picture
SIDE_COVERED = 0.85
BULGE = 0.15  # of a region, within the section's hull; a round pore in a corner has 0.36
BLURRED_EDGE = 2  # pixels


def find_resin(image: np.ndarray, valid: np.ndarray) -> np.ndarray | None:
    """What is dark, has no structure of its own, and lies beyond the edge of the section.

    Resin takes a whole side of the picture, or cuts off a corner. A pore bulges into the metal.
    """
    step = step_for(image, 2**18)
    grey, seen = cv2.medianBlur(to_grey(thinned(image, step)), 3), thinned(valid, step)
    for level in _levels(grey, seen):
        dark = (grey < level) & seen
        resin = _beyond_the_section(dark, seen)
        if resin.any() and _looks_like_resin(grey, resin, seen & ~resin):
            resin = at_full_size(resin, step, image, lambda part: to_grey(part) < level)  # noqa: B023
            return grown(resin, BLURRED_EDGE + step // 4)
    return None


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
    hull = np.zeros(dark.shape, np.uint8)
    outlines, _ = cv2.findContours(
        section.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), (1,))
    rest = (seen & ~section).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(rest, connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA]
    bulge = np.bincount(labels[hull > 0], minlength=count) / areas.clip(1)
    bulge[0] = 1
    is_resin = np.zeros(count, bool)
    for side in _sides(labels, seen):
        outside = side[bulge[side] < 0.9]
        if len(outside) >= SIDE_COVERED * len(side):
            is_resin[outside] = True
    others = np.sort(areas[1:][(bulge[1:] >= BULGE) & ~is_resin[1:]])
    large = max(0.004 * seen.sum(), 2 * others[-3:][0] if len(others) > 2 else 0)
    is_resin |= (bulge < BULGE) & (areas >= large)
    # Of several dark bands across the picture, one may happen to lie outermost.
    crosses = (stats[:, 2:4] >= 0.95 * np.array(dark.shape[::-1])).any(axis=1) & ~is_resin
    if not is_resin.any() or areas[1:][crosses[1:]].sum() > areas[is_resin].sum() / 2:
        return np.zeros_like(dark)
    resin = (is_resin | (bulge < 2 * BULGE))[labels]  # with resin in view, less doubt is left
    return resin | (grown(resin, reach) & dark)  # the crevices that closing took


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
    low, high = np.percentile(grey[core], (15, 85))
    if high - low > 0.35 * (metal - own):  # grains or particles, where resin has only its filler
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
    return cv2.connectedComponents(pores.view(np.uint8))[0] > 8 and pores.sum() > 0.003 * core.sum()
