"""The thickness of a coating or scale, at right angles to its own direction."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import cv2
import numpy as np

from mmmetallo.measure.confidence import known_interval
from mmmetallo.measure.stereology import ratio

PROFILE_POINTS = 200
# A gap up to this share of the thickness is a crack, not missing layer. It may be wider where it is
# marked as another class.
BARE_CRACK, MARKED_CRACK = 0.04, 0.3
LEAST_FILLED = 0.6  # of the area between the two faces
MOST_CURVE_ERROR = 0.04  # by which a bend may lengthen straight lines across the layer
_ROUNDS = 3


class Layer(NamedTuple):
    """One field's layer, in pixels. It is stored as JSON."""

    mean: float = math.nan
    least: float = math.nan
    greatest: float = math.nan
    deviation: float = math.nan
    missing: float = math.nan  # the share of its length
    length: float = 0
    profile: Sequence[float] = ()  # at even steps along it; 0 where it is missing
    objection: str = ""  # why it has no thickness


class _Chords(NamedTuple):
    """The lines across a layer, one pixel apart, that meet it."""

    along: np.ndarray
    first: np.ndarray
    last: np.ndarray

    @property
    def thickness(self) -> np.ndarray:
        return self.last - self.first + 1

    @property
    def middle(self) -> np.ndarray:
        return (self.first + self.last) / 2

    def select(self, chosen: np.ndarray) -> "_Chords":
        return _Chords(*(values[chosen] for values in self))


def measure_layer(
    mask: np.ndarray, valid: np.ndarray | None = None, others: np.ndarray | None = None
) -> Layer:
    """From the first pixel to the last, so that pores and cracks count, and loose islands do not.

    `others` are the pixels of other classes: a crack in the layer may be labelled as one of them.

    >>> band = np.zeros((100, 300), bool)
    >>> band[20:70] = True
    >>> measure_layer(band).mean
    50.0
    """
    if not mask.any():
        return Layer(missing=1)
    pieces, angle, typical = _without_islands(mask.view(np.uint8), valid)
    solid = _closed(pieces, BARE_CRACK * typical)
    if others is not None:
        solid |= _closed(pieces, MARKED_CRACK * typical) & others
    points = _outline(solid)
    for _ in range(_ROUNDS):
        angle = _aligned(points, angle, mask.shape, valid)
    everywhere = _chords(points, angle)
    chords = _whole(everywhere, angle, mask.shape, valid)
    thickness = chords.thickness
    if 2 * np.count_nonzero(pieces) < np.count_nonzero(mask):
        return Layer(objection="most of it is scattered particles")
    if len(thickness) < max(3, len(everywhere.along) / 4):
        return Layer(objection="the edge of the picture hides one of its faces")
    if np.count_nonzero(solid) < LEAST_FILLED * everywhere.thickness.sum() or _is_bent(chords):
        return Layer(objection="it is too curved or too scattered to have one direction")

    seen = np.union1d(chords.along, _gaps(everywhere, chords, angle, mask.shape, valid))
    if len(thickness) < min(len(seen) / 2, max(len(seen) / 10, 2 * thickness.mean())):
        return Layer(objection="it is too short to have a direction")
    profile = np.zeros(len(seen))
    profile[np.searchsorted(seen, chords.along)] = thickness
    steps = np.array_split(profile, min(PROFILE_POINTS, len(profile)))
    # A chord beside a gap may only graze the broken end.
    is_clear = np.isin(chords.along - 2, chords.along) & np.isin(chords.along + 2, chords.along)
    return Layer(
        mean=float(thickness.mean()),
        least=float(thickness[is_clear].min(initial=thickness.mean())),
        greatest=float(thickness.max()),
        deviation=float(thickness.std()),
        missing=1 - len(thickness) / len(seen),
        length=len(seen),
        profile=[round(float(step.mean()), 2) for step in steps],
    )


def summarise_layers(fields: Sequence[tuple[Layer, float]], unit: str) -> dict[str, Any]:
    """From each field's layer and pixel size. Each field counts once."""
    found = [
        np.multiply((layer.mean, layer.least, layer.greatest, layer.deviation), size)
        for layer, size in fields
        if layer.profile
    ]
    means, least, greatest, deviations = np.array(found or [[math.nan] * 4]).T
    mean = known_interval(means)
    missing = known_interval([layer.missing for layer, _ in fields])
    return {
        f"thickness_{unit}": mean.mean,
        f"thickness_{unit}_ci95": mean.half_width,
        f"thickness_min_{unit}": float(least.min()),
        f"thickness_max_{unit}": float(greatest.max()),
        f"thickness_sd_{unit}": math.sqrt(np.mean(deviations**2) + means.var()),
        "layer_missing": missing.mean,
        "layer_missing_ci95": missing.half_width,
        "not_a_layer": next((layer.objection for layer, _ in fields if layer.objection), ""),
    }


def _without_islands(mask: np.ndarray, valid: np.ndarray | None) -> tuple[np.ndarray, float, float]:
    """The pieces that line up with the largest one, and roughly their angle and thickness."""
    count, ids, sizes, centres = cv2.connectedComponentsWithStats(mask)
    areas = np.r_[0, sizes[1:, cv2.CC_STAT_AREA]]
    largest = (ids == areas.argmax()).view(np.uint8)
    large = (areas > areas.max() / 4)[ids].view(np.uint8)
    # A short piece has no direction of its own, and a far island must not give it one.
    angle, elongation = _axis(largest)
    if elongation <= 3:
        angle, _ = _axis(large)
    if count == 2:  # one piece and the background
        angle = _aligned(_outline(largest), angle, mask.shape, valid)
    chords = _chords(_outline(largest), angle)
    typical = float(np.median(chords.thickness))

    along, across = _turned(np.nan_to_num(centres.T), angle)
    chosen = np.arange(count) == areas.argmax()
    is_long = np.hypot(sizes[:, 2], sizes[:, 3]) > 4 * typical
    for _ in range(_ROUNDS):
        is_next = (areas > typical**2 / 4) & ~np.isin(along.round(), chords.along)
        reach = typical * (is_long | is_next)
        first, last = (np.interp(along, chords.along, face) for face in (chords.first, chords.last))
        chosen |= (areas > 0) & (across > first - reach) & (across < last + reach)
        chords = _chords(_outline(chosen[ids].view(np.uint8)), angle)
    return chosen[ids].view(np.uint8), angle, typical


def _closed(mask: np.ndarray, width: float) -> np.ndarray:
    radius = max(1, round(width / 2))
    padded = np.pad(mask, radius)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((2 * radius + 1,) * 2, np.uint8))
    return closed[radius:-radius, radius:-radius]


def _axis(mask: np.ndarray) -> tuple[float, float]:
    """The angle of the long axis, and the ratio of length to width."""
    moments = cv2.moments(mask, binaryImage=True)
    xx, xy, yy = moments["mu20"], moments["mu11"], moments["mu02"]
    spread = math.hypot(xx - yy, 2 * xy)
    return math.atan2(2 * xy, xx - yy) / 2, math.sqrt((xx + yy + spread) / (xx + yy - spread + 1))


def _outline(mask: np.ndarray) -> np.ndarray:
    """(2, N) x and y of the pixels near an edge, among which each chord has its two ends."""
    core = cv2.erode(mask, np.ones((5, 5), np.uint8), borderValue=0)
    return np.array(np.nonzero(mask > core)[::-1])


def _turned(points: Any, angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin], [-sin, cos]]) @ np.asarray(points)


def _chords(points: np.ndarray, angle: float) -> _Chords:
    along, across = _turned(points, angle)
    order = np.lexsort((across, along.round()))
    positions, starts = np.unique(along.round()[order], return_index=True)
    return _Chords(positions, across[order][starts], across[order][np.append(starts[1:], 0) - 1])


def _aligned(points: np.ndarray, angle: float, shape: tuple, valid: np.ndarray | None) -> float:
    """The angle of the straight line through the middles of the chords."""
    chords = _whole(_chords(points, angle), angle, shape, valid)
    if len(chords.along) < 3:
        return angle
    return angle + math.atan(np.polyfit(chords.along, chords.middle, 1)[0])


def _is_seen(points: Any, angle: float, shape: tuple, valid: np.ndarray | None) -> np.ndarray:
    x, y = _turned(points, -angle).round().astype(int)
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    return inside if valid is None else inside & valid[y * inside, x * inside]


def _whole(chords: _Chords, angle: float, shape: tuple, valid: np.ndarray | None) -> _Chords:
    """Those that no edge cuts. Resin or a void along most of a face is the specimen's surface."""
    whole = np.ones(len(chords.along), bool)
    for beyond in (chords.first - 1.5, chords.last + 1.5):
        in_frame = _is_seen([chords.along, beyond], angle, shape, None)
        seen = _is_seen([chords.along, beyond], angle, shape, valid)
        whole &= seen if 2 * seen.sum() > in_frame.sum() else in_frame
    for face in (chords.first, chords.last):  # or a crack along the layer would pass for its face
        usual = np.full(len(face), np.median(face))
        whole &= _is_seen([chords.along, usual], angle, shape, None)
    # At a slant, a chord that runs just inside the frame leaves it between two pixels.
    if min(abs(math.sin(angle)), abs(math.cos(angle))) > 1e-6:
        for side, face in product((-1, 1), (chords.first, chords.last)):
            whole &= _is_seen([chords.along + side, face], angle, shape, None)
    return chords.select(whole)


def _gaps(
    everywhere: _Chords, whole: _Chords, angle: float, shape: tuple, valid: np.ndarray | None
) -> np.ndarray:
    """The positions at which the layer would be seen, and is not there."""
    reach = round(math.hypot(*shape))
    gaps = np.setdiff1d(np.arange(-reach, reach), everywhere.along)
    middle, quarter = np.interp(gaps, whole.along, whole.middle), whole.thickness.mean() / 4
    seen = [_is_seen([gaps, middle + side * quarter], angle, shape, valid) for side in (-1, 1)]
    return gaps[seen[0] & seen[1]]


def _is_bent(chords: _Chords) -> bool:
    along = chords.along - chords.along.mean()
    slopes = 2 * np.polyfit(along, chords.middle, 2)[0] * along
    return ratio(np.hypot(1, slopes).sum(), len(slopes)) > 1 + MOST_CURVE_ERROR
