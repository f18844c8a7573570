"""Telling from their looks whether masks mark classes, numbered objects or grain boundaries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mmmetallo.files import caseless
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.formats.mask_file import StoredMask, Value, as_rgb
from mmmetallo.labels.formats.mask_twins import ID_FOLDER
from mmmetallo.labels.masks import IdCoding, MaskCoding, TracingCoding
from mmmetallo.labels.names import BACKGROUND, IGNORE
from mmmetallo.labels.objects import id_areas, id_boxes, split_regions
from mmmetallo.labels.problems import LabelError, Problem
from mmmetallo.labels.tracings import Network, line_phase, network_of

_SURELY_OBJECTS = 8  # values in one file, each in one piece: nobody labels that many classes so
_GROUND_SPREAD, _LINE_SPREAD = 16, 48  # levels, by which JPEG and smoothing vary a flat tone
_MOST_PIXELS = 2**23  # that are looked at in one file


@dataclass(frozen=True)
class _Look:
    background: Value
    values: int  # without the background
    whole: int  # of those, how many lie in one piece
    regions: int
    counts_up: bool  # the values are 1 to N
    is_layered: bool  # each runs from side to side
    fill: float  # the share of pixels that are not background
    is_two_toned: bool  # apart from blended edges
    network: Network | None

    @property
    def is_numbered(self) -> bool:
        return self.whole >= 0.75 * self.values and not (self.is_two_toned and self.values > 4)

    @property
    def is_binary(self) -> bool:
        """Whether one value marks many objects, or the lines between them."""
        return self.is_two_toned and (self.network is not None or self.whole < self.values)

    @property
    def is_traced(self) -> bool:
        return self.network is not None and self.network.is_even


def settle_objects(
    samples: Sequence[StoredMask], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, MaskCoding] | None:
    """The declaration and coding if these masks mark objects or boundaries; None for classes."""
    if declared.marks == "classes" or not samples:
        return None
    if declared.painted:
        return _tracings(declared) if declared.marks == "boundaries" else None
    known = {*declared.values.values(), *declared.ignore, *range(len(declared.classes) + 1)}
    if len(declared.classes) > 1:
        if declared.marks and not all(known.issuperset(mask.stored) for mask in samples):
            message = (
                f"{len(declared.classes)} classes are declared, but these masks hold no classes"
            )
            fix = "Declare one. For several, keep class masks in `masks` beside `instances`."
            raise LabelError(declared.path, message, fix)
        return None
    looks = [_look_at(mask, declared.ignore) for mask in samples]
    if _are_ids(samples[0].path, looks, declared):
        return _ids(looks, declared)
    if _are_tracings(samples[0].path, looks, declared, problems):
        return _tracings(declared)
    return _ids(looks, declared) if declared.marks and _most_values(looks) > 1 else None


def _most_values(looks: list[_Look]) -> int:
    return max(look.values for look in looks)


def _are_ids(path: Path, looks: list[_Look], declared: Declaration) -> bool:
    most = _most_values(looks)
    are_numbered = all(look.is_numbered for look in looks)
    if are_numbered and most >= _SURELY_OBJECTS:
        return True
    if declared.marks == "objects" or ID_FOLDER in map(caseless, path.parts[-3:-1]):
        return not any(look.is_binary for look in looks)
    if declared.marks or declared.values or any(look.is_layered for look in looks):
        return False
    are_whole = all(look.whole == look.values for look in looks)
    count_up = are_whole and all(look.counts_up for look in looks)
    if declared.classes:  # one class, so its masks should hold one value
        return count_up and most > 1
    are_few = (are_whole and most >= 5) or (count_up and most >= (2 if len(looks) >= 5 else 3))
    are_split = most >= _SURELY_OBJECTS and all(look.whole >= look.values / 2 for look in looks)
    if are_few or are_split:
        message = f"its {most} values could be classes, or the numbers of objects"
        fix = "Which are they? Declare in labels.yaml `marks: classes` or `marks: objects`."
        raise LabelError(path, message, fix)
    return False


def _are_tracings(
    path: Path, looks: list[_Look], declared: Declaration, problems: list[Problem]
) -> bool:
    if not all(look.is_two_toned for look in looks):
        if declared.marks == "boundaries":
            fix = "Draw the lines on a plain ground, or declare their colour and `painted: true`."
            raise LabelError(path, "holds more than lines on a plain ground", fix)
        return False
    if declared.marks == "boundaries":
        return True
    networks = [look.network for look in looks if look.network]
    if 2 * len(networks) < sum(look.values > 0 for look in looks) or not networks:
        return False
    share = np.median([network.share for network in networks])
    is_even = 2 * sum(network.is_even for network in networks) > len(networks)
    is_clear = is_even and share < 0.4
    if declared.marks:
        return bool(is_clear)
    if declared.classes and "grain" not in caseless(declared.classes[0]):
        if is_clear:
            message = f"looks like traced grain boundaries, but is read as {declared.classes[0]!r}"
            fix = "Declare `marks: boundaries` to measure the grains, or else `marks: classes`."
            problems.append(Problem(path, message, fix))
        return False
    is_thin = share < 0.25 and max(network.cells for network in networks) >= 15
    if not is_clear and (is_even or is_thin):
        raise LabelError(
            path,
            "shows a network, which could be a phase or the boundaries between grains",
            "Which is it? Declare in labels.yaml `marks: classes` or `marks: boundaries`.",
        )
    return bool(is_clear)


def _ids(looks: list[_Look], declared: Declaration) -> tuple[Declaration, MaskCoding]:
    filled = [look for look in looks if look.values]
    has_lines = bool(filled) and all(look.is_traced for look in filled)
    are_grains = bool(filled) and (has_lines or min(look.fill for look in filled) > 0.95)
    name = declared.classes[0] if declared.classes else "grain" if are_grains else "particle"
    names = dict.fromkeys([0, *(look.background for look in looks)], BACKGROUND)
    names |= dict.fromkeys(declared.ignore, IGNORE)
    repeats = sum(look.regions for look in looks) > 1.5 * sum(look.values for look in looks)
    coding = IdCoding(names, by_colour=False, name=name, repeats=repeats, has_lines=has_lines)
    return replace(declared, marks="objects", classes=(name,), values={}, nearest=False), coding


def _tracings(declared: Declaration) -> tuple[Declaration, MaskCoding]:
    """A class that is declared with a value, or named for the lines, is not what is measured."""
    name = declared.classes[0] if declared.classes else "grain"
    if declared.values or any(word in caseless(name) for word in ("boundar", "line", "edge")):
        name = "grain"
    values = declared.values if declared.painted else {}
    names = {value: own for own, value in values.items()} | dict.fromkeys(declared.ignore, IGNORE)
    coding = TracingCoding(
        names, declared.painted, declared.painted, name=name, least_area=declared.min_grain_area
    )
    settled = replace(declared, marks="boundaries", classes=(name,), values=values, nearest=False)
    return settled, coding


def _look_at(mask: StoredMask, ignored: tuple[Value, ...]) -> _Look:
    background = _background(mask)
    values = set(mask.stored) - {background, *ignored}
    counted = [value not in ignored for value in mask.stored]
    mask = mask.top(_MOST_PIXELS // mask.shape[1] + 1)
    ids = mask.positions([value in values for value in mask.stored])
    regions = split_regions(ids)
    pieces = _pieces(ids, regions)
    # The rims of blended edges fall into countless crumbs, of which the largest is no object.
    is_crumbled = regions.max() > 4 * (len(pieces) + 1)
    whole = 0 if is_crumbled else int(np.count_nonzero(pieces == 1))
    fill = np.count_nonzero(ids) / ids.size

    is_two_toned = len(values) <= 1 or sum(counted) <= 2
    is_two_toned = is_two_toned or (whole < 0.75 * len(pieces) and _is_blended(mask, counted))
    network = None
    if is_two_toned:
        network = network_of(line_phase(mask.two_tones(counted)))
    elif whole >= _SURELY_OBJECTS and 0.6 < fill < 1:
        network = network_of(ids == 0)
    return _Look(
        background,
        len(pieces),
        whole,
        regions=int(np.maximum(pieces, 1).sum()),
        counts_up=values == set(range(1, len(values) + 1)),
        is_layered=0 < regions.max() < _SURELY_OBJECTS and _span_the_picture(regions),
        fill=float(fill),
        is_two_toned=is_two_toned,
        network=network,
    )


def _pieces(ids: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """For each id that occurs, its regions without the crumbs that a neighbour's outline leaves."""
    id_of_region = np.zeros(regions.max() + 1, np.int32)
    id_of_region[regions] = ids
    areas, region_areas = id_areas(ids), id_areas(regions)
    is_piece = (region_areas >= 0.1 * areas[id_of_region]) | (region_areas >= 50)
    return id_areas(id_of_region[is_piece], len(areas))[1:][areas[1:] > 0]


def _span_the_picture(regions: np.ndarray) -> bool:
    boxes = id_boxes(regions)
    return bool((boxes[:, 2:] - boxes[:, :2] == regions.shape[::-1]).any(1).all())


def _background(mask: StoredMask) -> Value:
    """0, unless the objects are drawn in colours on a white or grey ground."""
    commonest = mask.stored[mask.areas().argmax()]
    in_colours = any(isinstance(value, str) for value in mask.stored)
    return commonest if in_colours and 0 not in mask.stored and isinstance(commonest, int) else 0


def _is_blended(mask: StoredMask, counted: list[bool]) -> bool:
    """Whether there is a ground and one other tone, and all further values only make thin rims."""
    areas = mask.areas() * counted
    tones = np.array([as_rgb(value) for value in mask.shown], float)
    is_ground = np.abs(tones - tones[areas.argmax()]).max(1) <= _GROUND_SPREAD
    has_ground = areas[is_ground].sum() > 0.4 * areas.sum() and not is_ground.all()
    if not has_ground or (len(areas) <= 4 and not mask.is_jpeg):
        return False
    flat = tones[mask.fills_squares() & ~is_ground]
    return not len(flat) or bool(np.ptp(flat, axis=0).max() <= _LINE_SPREAD)
