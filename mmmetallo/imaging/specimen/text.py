"""Lines of text: strokes of one ink that stand side by side on a base line."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mmmetallo.imaging.specimen.marks import Box, Marks

SMALLEST_LETTER = 5
CHANCE = 1e-4  # a line is text if the picture's own marks would line up so less often than this


def find_text(marks: Marks) -> Iterator[Box]:
    for line in _lines(marks, fewest=3):
        if _is_clear(marks, line) and _chance_of(marks, line) < CHANCE:
            yield _whole_line(marks, line)


def find_captions(marks: Marks, bar: Box, chance: float) -> Iterator[Box]:
    for line in _lines(marks, fewest=2):
        box = marks.around(line)
        is_beside = box.gap(bar) <= 1.5 * box.height
        if not (is_beside and _is_clear(marks, line)):
            continue
        if _chance_of(marks, line, anywhere=False) < chance:
            yield _whole_line(marks, line)


def _letters(marks: Marks) -> np.ndarray:
    """The marks that have the shape of a letter, or of a few that touch, from left to right."""
    size = marks.height
    shaped = (size >= SMALLEST_LETTER) & (size <= min(marks.inked.shape) / 2)
    shaped &= (marks.width <= 3 * size) & (marks.top > 0) & (marks.bottom < len(marks.inked))
    if np.count_nonzero(shaped) < 2:
        return np.empty(0, int)
    is_open = (0.05 * size <= marks.stroke) & (marks.stroke <= 0.3 * size + 1)
    is_open &= marks.area <= 0.8 * size * marks.width
    letters = np.flatnonzero(shaped & (is_open | marks.is_straight) & marks.is_inky)
    return letters[np.argsort(marks.left[letters])]


def _lines(marks: Marks, fewest: int) -> Iterator[np.ndarray]:
    letters = _letters(marks)
    bottoms, slack = marks.bottom[letters], marks.height[letters] // 12
    for bottom in np.unique(bottoms):
        level = letters[abs(bottoms - bottom) <= slack]
        if len(level) < fewest:
            continue
        before, after = level[:-1], level[1:]
        taller = np.maximum(marks.height[before], marks.height[after])
        apart = marks.left[after] - marks.right[before] > 2.5 * taller
        apart |= np.minimum(marks.height[before], marks.height[after]) < 0.6 * taller
        ends = [0, *(np.flatnonzero(apart) + 1).tolist(), len(level)]
        for line in (level[start:end] for start, end in pairwise(ends) if end - start >= fewest):
            if marks.is_straight[line].mean() < 0.7:  # or they are lamellae
                yield line


def _is_clear(marks: Marks, line: np.ndarray) -> bool:
    """Whether the letters are close, and few other marks lie between them or across their line."""
    box = marks.around(line)
    present = marks.within(box) & (marks.height >= 0.2 * box.height)
    span = box.right - box.left
    is_close = marks.width[present].sum() >= 0.45 * span and marks.width[line].sum() <= 1.2 * span
    return is_close and present.sum() <= 1.5 * len(line) + 1


def _chance_of(marks: Marks, line: np.ndarray, anywhere: bool = True) -> float:
    """How often marks of this size and ink, as dense as they are around it, would line up so.

    A line that may lie `anywhere` has more places to arise by chance than one beside a bar.
    """
    box = marks.around(line)
    rivals = (marks.height >= 0.4 * box.height) & ~marks.within(box.padded(0, box.height))
    nearby = box.padded(4 * box.height)
    density = max(
        (rivals & marks.within(nearby)).sum() / marks.inked[nearby.window].size,
        (rivals.sum() + 1) / marks.inked.size,
    )
    gaps = abs(marks.left[line[1:]] - marks.right[line[:-1]])
    same_top = abs(np.diff(marks.top[line])) <= box.height // 12
    room = (2 * gaps + box.height / 4) * (1 + 2 * (box.height // 12)) * np.where(same_top, 0.4, 1)
    return float((rivals.sum() + 1 if anywhere else 10) * np.minimum(density * room, 1).prod())


def _whole_line(marks: Marks, line: np.ndarray) -> Box:
    """With the letters that descend, touch each other or are too small to tell."""
    box = marks.around(line)
    height = box.height
    level = (marks.top >= box.top - 0.5 * height) & (marks.bottom <= box.bottom + 0.5 * height)
    level &= (marks.bottom > box.top) & (marks.top < box.bottom)
    level &= (marks.stroke <= 0.3 * height + 1) & marks.is_inky & (marks.height >= 0.3 * height)
    level[line] = True
    for _ in range(3):
        box = marks.around(np.flatnonzero(level & marks.within(box.padded(0, 3 * height // 2))))
    return box.padded(2 + height // 12)
