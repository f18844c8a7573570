"""Telling particles from the marks that polishing leaves, and from noise.

All functions take `depth`: the grey levels by which each pixel stands out from the matrix, towards
the particles' side, as int16. It is 0 outside the specimen.
"""

import cv2
import numpy as np

DEEPEST_MARK = 40  # grey levels; a phase may be fainter, but must then look like one
STANDS_OUT = 5  # a particle's depth, in standard deviations of the matrix around it
BLOCK = 8  # pixels that share one figure for the roughness
FEWEST_PIXELS = 10
# Limits on `evenness`. Soft stains pass the first at times, so only the second proves a phase.
EVEN, VERY_EVEN = 0.63, 0.72
ROUGHEST_POLISH = 15  # grey levels, as a standard deviation


def evenness(depth: np.ndarray, level: float) -> float:
    """Near 1 if what is beyond the level is of one grey, as a phase is. Marks fade in and out."""
    near, far = (np.count_nonzero(depth > factor * level) for factor in (1.17, 1.68))
    return float(far / (near or 1))


def is_scratched(depth: np.ndarray, level: float) -> bool:
    """Whether most of what is beyond the level lies in long, thin lines."""
    marks = (depth > level).view(np.uint8)
    _, _, stats, _ = cv2.connectedComponentsWithStats(marks)
    width, height, area = stats[1:, 2:].T
    length = np.hypot(width, height)
    is_long = (length > 40) & (area < 0.35 * length**2) & (length > np.sqrt(20 * area) / 2)
    thick = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    return bool(area[is_long].sum() > 0.6 * area.sum() > 1.2 * np.count_nonzero(thick))


def is_fine_texture(depth: np.ndarray) -> bool:
    """Whether it is fine speckle, as much bright as dark. Particles are only one or the other."""
    low, middle, high = np.percentile(depth[::2, ::2], (0.5, 50, 99.5))
    smooth = cv2.GaussianBlur(depth.astype(np.float32), (0, 0), 3)
    is_fine = smooth.var() < 0.5 * depth.var() and depth.std() < ROUGHEST_POLISH
    return bool(is_fine and high - middle <= 1.3 * (middle - low) + 1)


def without_rough_spots(mask: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The objects that stand out from the matrix around them, however rough that is."""
    pixels = np.flatnonzero(mask)
    if not len(pixels):
        return mask
    rows, columns = np.divmod(pixels, mask.shape[1])
    bar = STANDS_OUT * _roughness(mask, depth)[rows // BLOCK, columns // BLOCK]
    own = depth.ravel()[pixels]
    is_shallow = own < 0.75 * np.percentile(own, 80)  # so it needs more proof
    clear = own > np.where(is_shallow, 1.5 * bar, bar)
    return mask if clear.all() else _holding(mask, pixels[clear])


def deep_particles(depth: np.ndarray, level: float) -> np.ndarray | None:
    """The particles that are far deeper than the marks at `level`, cut at half their own depth."""
    bar = max(4 * level, DEEPEST_MARK)
    while (cores := depth > bar).any():
        count, labels = cv2.connectedComponents(without_rough_spots(cores, depth).view(np.uint8))
        pixels = np.flatnonzero(labels)
        owners: np.ndarray = labels.ravel()[pixels]
        del labels
        peaks = np.zeros(count)
        np.maximum.at(peaks, owners, depth.ravel()[pixels])
        # The deepest marks only just reach any bar; a population of its own goes well past it.
        if len(pixels) >= FEWEST_PIXELS and (typical := np.median(peaks[owners])) > 1.3 * bar:
            found = _holding(depth > typical / 2, np.flatnonzero(cores))
            return without_rough_spots(found, depth)
        bar *= 1.25
    return None


def _holding(mask: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The objects of a mask that hold one of these pixels."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    kept = np.bincount(labels.ravel()[pixels], minlength=count) > 0
    kept[0] = False
    return kept[np.asarray(labels, np.int32)]


def _roughness(mask: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The standard deviation of the matrix around each block, without the objects' own edges."""
    matrix = 255 - cv2.dilate(mask * np.uint8(255), np.ones((5, 5), np.uint8))
    blocks = [-(-side // BLOCK) for side in mask.shape[::-1]]
    total, share = (
        cv2.blur(cv2.resize(each, blocks, interpolation=cv2.INTER_AREA).astype(np.float32), (3, 3))
        for each in (cv2.min(cv2.convertScaleAbs(depth), matrix), matrix)
    )
    return np.sqrt(np.pi / 2) * 255 * total / (share + 1)
