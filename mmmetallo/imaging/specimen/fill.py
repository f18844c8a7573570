"""The flat fill where a mosaic has no tile, or a rotated picture no pixels."""

from functools import partial

import cv2
import numpy as np

from mmmetallo.imaging.reading import to_grey
from mmmetallo.imaging.specimen.grid import at_full_size, grown, shrunk, step_for, thinned

RINGING = 24  # grey levels by which JPEG disturbs a fill,
RINGING_REACH = 16  # up to this many pixels from its edge
LEAST_RULED_SHARE = 0.6  # of a fill's edge must lie on straight lines
SMALLEST = 0.0008  # of the picture


def find_fill(image: np.ndarray, valid: np.ndarray) -> np.ndarray | None:
    """Regions of one colour that reach the frame and end in straight lines.

    A pore that is clipped to black is of one colour too, but its edge is curved.
    """
    step = step_for(image, 2**21)
    grey, seen = to_grey(thinned(image, step)), thinned(valid, step)
    seeds = _flat(grey) & seen
    found = None
    for level in _levels_on_frame(grey, seeds):
        seed = grown(seeds & (grey == level), 1) & (grey == level)
        for tolerance in (0, 6, RINGING):
            is_alike = partial(_is_alike, level=level, tolerance=tolerance)
            alike = is_alike(grey)
            region = _ruled_regions(alike, seed, RINGING_REACH // step + 1 if tolerance else 0)
            if not region.any() or not _is_crisp(grey, level, region):
                continue
            # Strong compression flattens patches of the matrix too, all over the picture.
            if np.count_nonzero(seeds & alike & ~region) > 0.1 * np.count_nonzero(seen & ~region):
                continue
            region = at_full_size(region | (alike & grown(region, 2)), step, image, is_alike)
            found = region if found is None else np.logical_or(found, region, out=found)
    return None if found is None else grown(found, 1)  # resampling blends the next pixel


def _is_alike(image: np.ndarray, level: int, tolerance: int) -> np.ndarray:
    grey = to_grey(image)
    return (grey >= max(0, level - tolerance)) & (grey <= min(255, level + tolerance))


def _flat(grey: np.ndarray) -> np.ndarray:
    """Where a pixel equals its eight neighbours, which noise rules out in a micrograph."""
    flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    for side in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):  # a margin may be one pixel wide
        flat[side] |= np.ptp(grey[side]) == 0
    return flat


def _frame(image: np.ndarray) -> np.ndarray:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _levels_on_frame(grey: np.ndarray, seeds: np.ndarray) -> list[int]:
    counts = np.bincount(_frame(grey)[_frame(seeds)])
    return [level for level in np.argsort(-counts)[:2].tolist() if counts[level] >= 24]


def _is_crisp(grey: np.ndarray, level: int, region: np.ndarray) -> bool:
    """Whether the picture begins at once. The optics would blur the edge of a pore."""
    rings = (grey[grown(region, n) & ~grown(region, n - 1)] for n in (1, 4))
    first, fourth = (abs(ring.astype(int) - level) for ring in rings)
    # JPEG leaves a few flat blocks in a smooth matrix, and many in a pore that is clipped to black.
    least = 10 if level in (0, 255) or region.mean() < 0.005 else 1
    return fourth.size > 0 and bool(2 * np.median(first) >= np.median(fourth) >= least)


def _ruled_regions(alike: np.ndarray, seed: np.ndarray, reach: int) -> np.ndarray:
    within_reach = grown(seed, reach)
    solid = seed | grown(shrunk(alike & within_reach, 1), 1)
    labels = cv2.connectedComponents(solid.view(np.uint8), connectivity=4)[1]
    # Where the reach ends within the colour, the region has no edge at all.
    open_ended = grown(shrunk(alike, 1) & ~within_reach, 1) if reach else np.zeros_like(seed)
    ruled = np.zeros_like(seed)
    on_frame, contact = np.unique(_frame(labels)[_frame(seed)], return_counts=True)
    for label in on_frame[contact >= 12]:
        own = labels == label
        if np.count_nonzero(own) < SMALLEST * seed.size:
            continue
        x, y, width, height = cv2.boundingRect(own.view(np.uint8))
        box = np.s_[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1]
        region = shrunk(grown(np.pad(own[box], 2, "edge"), 1), 1)[2:-2, 2:-2]  # specks of ringing
        edge = region & grown(~region, 1)
        if np.count_nonzero(edge & open_ended[box]) > 0.15 * edge.sum():
            continue
        in_corner = label in labels[[0, 0, -1, -1], [0, -1, 0, -1]]
        if _ruled_length(region, edge, in_corner) >= LEAST_RULED_SHARE * edge.sum() > 0:
            ruled[box] |= region
    return ruled


def _ruled_length(region: np.ndarray, edge: np.ndarray, in_corner: bool) -> int:
    """How many pixels of the edge lie on straight lines, too long to be chords of a round pore.

    Only in a corner may they slant: an overexposed grain has straight edges too.
    """
    extent = max(region.shape)
    shortest = max(20, min(np.sqrt(20 * extent), 0.9 * extent))
    lines = np.zeros(region.shape, np.uint8)
    for outline in cv2.findContours(region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        corners = cv2.approxPolyDP(outline, 1.5, True)[:, 0]
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            if in_corner and np.hypot(*(end - start)) >= shortest:
                cv2.line(lines, start.tolist(), end.tolist(), (1,), 3)
    # The steps between tiles are shorter, and pores interrupt them, but they are exactly level.
    for axis in (0, 1):
        steps = np.diff(region, axis=axis, append=region.take([-1], axis))
        level = steps.sum(axis=1 - axis, keepdims=True) >= 0.7 * shortest
        lines |= grown(steps & level, 1)
    return int(np.count_nonzero(lines.view(bool) & edge))
