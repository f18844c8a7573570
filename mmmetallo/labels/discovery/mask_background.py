"""Which stored value is the background, where the masks do not keep to 0."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.discovery.mask_survey import SURELY_MATRIX, Survey
from mmmetallo.labels.formats.mask_file import StoredMask, Value, read_stored_mask
from mmmetallo.labels.problems import LabelError, Problem

_WHITE = 255


def find_background(
    areas: Counter[Value],
    samples: Sequence[StoredMask],
    by_colour: bool,
    declared: Declaration,
    problems: list[Problem],
) -> Value:
    """0, unless the masks are black on white or count from 1. `areas` is without ignored values."""
    usual = 1 if 0 in declared.ignore else 0  # ilastik has 0 for unlabelled, and counts on
    if len(areas) < 2 or usual == 1:
        return usual
    commonest, area = areas.most_common(1)[0]
    share = area / areas.total()
    if commonest == 0 and share > 0.8 and {1, 2} <= areas.keys() and not declared.marks:
        _ask_if_strokes(samples)
    if commonest == 0 or share <= 0.5:
        return usual

    counts_from_one = areas.keys() == set(range(1, len(areas) + 1))
    others = areas.keys() - {commonest, 0}
    is_white_page = commonest == _WHITE and all(isinstance(value, str) for value in others)
    if not (counts_from_one or is_white_page or len(areas) == 2):
        return usual
    if 0 in areas or not (counts_from_one or is_white_page):
        if not any(_surrounds(mask, commonest, by_colour) for mask in samples):
            return usual
        # In masks of 0 and 1, or under a list of names, 0 is most likely meant as the background.
        favours_zero = commonest == 1 or bool(declared.classes)
        if favours_zero and share < SURELY_MATRIX:
            return usual
        if favours_zero or share < SURELY_MATRIX:
            raise _question(areas, commonest, declared)
    elif declared.classes and commonest != 1:
        raise _question(areas, commonest, declared)
    message = f"{commonest} covers {share:.0%} of the masks and is read as the background"
    problems.append(Problem(declared.path, message, f"To choose, {_choices(areas, declared)}."))
    return commonest


def inverted_masks(
    survey: Survey, areas: Counter[Value], background: Value, by_colour: bool
) -> list[Problem]:
    """Masks that are black on white among others that are white on black, or the reverse."""
    grounds = {path: own.shown if by_colour else own.stored for path, own in survey.grounds.items()}
    if len(areas) != 2 or background not in grounds.values():
        return []
    fix = "Invert it. If it is right, declare `classes` with their values."
    return [
        Problem(path, f"has {value} as its ground, but other masks have {background}", fix, True)
        for path, value in grounds.items()
        if value != background
        and _surrounds(read_stored_mask(path, survey.grounds[path].page), value, by_colour)
    ]


def _surrounds(mask: StoredMask, value: Value, by_colour: bool) -> bool:
    """Whether the value is one connected ground, with islands of the others in it."""
    ground = mask.where([own == value for own in mask.values(by_colour)])
    pieces = cv2.connectedComponentsWithStats(ground.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    rest = cv2.connectedComponentsWithStats((~ground).view(np.uint8))[2][1:]
    is_island = (rest[:, :2] > 0).all(1) & (rest[:, :2] + rest[:, 2:4] < mask.shape[::-1]).all(1)
    return bool(is_island.any() and pieces.max(initial=0) > 0.9 * pieces.sum())


def _ask_if_strokes(samples: Sequence[StoredMask]) -> None:
    if samples[0].path.stem.endswith("_Labels"):
        message = "may be ilastik's brush strokes, where 0 is unlabelled and not the background"
        fix = "Is it? Declare in labels.yaml `ignore: 0`, or else `marks: classes`."
        raise LabelError(samples[0].path, message, fix)


def _question(areas: Counter[Value], commonest: Value, declared: Declaration) -> LabelError:
    share = areas[commonest] / areas.total()
    message = f"{commonest} covers {share:.0%} of the masks, so it could be the background"
    return LabelError(declared.path, message, f"Is it? To say, {_choices(areas, declared)}.")


def _choices(areas: Counter[Value], declared: Declaration) -> str:
    name = declared.classes[0] if declared.classes else "particle"
    first, second = (value for value, _ in areas.most_common(2))
    one, other = (
        f"`classes: {{{declared.background}: {ground!r}, {name}: {value!r}}}`"
        for ground, value in ((first, second), (second, first))
    )
    return f"declare in labels.yaml {one} or {other}"
