"""Bars and boxes: a micrograph has no edge that is exactly level, straight and crisp."""

from collections.abc import Iterator

import cv2
import numpy as np

from mmmetallo.imaging.specimen.marks import Box, Marks

SHORTEST_BAR = 21
MOST_BARS = 40
TALLEST = 0.3  # of the picture


def find_bars(marks: Marks) -> Iterator[tuple[Box, bool]]:
    """Each bar or box, and whether it is sure to be drawn even without a caption."""
    if marks.width.max() < SHORTEST_BAR:
        return
    ruler = np.ones((1, SHORTEST_BAR), np.uint8)
    inked = cv2.morphologyEx(marks.inked.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    if marks.tolerance < marks.contrast // 2:  # a box is as even as its ink
        inked = _filled(inked)
    runs = cv2.morphologyEx(inked, cv2.MORPH_OPEN, ruler, borderValue=(0,))
    outlines, _ = cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    extents = sorted(map(cv2.boundingRect, outlines), key=lambda extent: -extent[2])
    for x, y, width, height in extents[:MOST_BARS]:
        lengths = runs[y : y + height, x : x + width].sum(axis=1)
        full = np.flatnonzero(lengths >= 0.9 * width).tolist()
        if not full or width > 0.9 * runs.shape[1] or height > TALLEST * len(runs):
            continue
        bar = Box(x, y + full[0], x + width, y + full[-1] + 1)
        if width < 1.3 * bar.height or runs[bar.window].sum() < 0.6 * lengths.sum():
            continue
        edges = ((bar.top, -1), (bar.bottom - 1, 1))
        crisp = min(_crispness(marks.distance, bar, *edge) for edge in edges)
        if crisp >= 0.6:
            is_exact = crisp > 0.8 and width >= 30 and bar.height >= 0.8 * height
            is_sure = is_exact and _stops_at_both_ends(marks, bar) and _is_drawn(marks, bar)
            yield _with_ticks(marks.inked, bar), is_sure


def _filled(inked: np.ndarray) -> np.ndarray:
    """Without the holes that writing leaves in a box."""
    outlines, family = cv2.findContours(inked, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index in np.flatnonzero(family[0, :, 3] >= 0).tolist():
        if cv2.boundingRect(outlines[index])[3] < TALLEST * len(inked):
            cv2.drawContours(inked, [outlines[index]], 0, (1,), cv2.FILLED)
    return inked


def _crispness(distance: np.ndarray, bar: Box, row: int, outwards: int) -> float:
    """The share of a bar's edge along which the picture begins at once."""
    if not 0 <= row + 3 * outwards < len(distance):
        return 1.0
    inside, *beyond = (distance[row + n * outwards, bar.left : bar.right] for n in (0, 2, 3))
    second, third = (line.astype(int) - inside for line in beyond)
    return float(np.mean(second > np.maximum(15, 0.6 * third)))


def _stops_at_both_ends(marks: Marks, bar: Box) -> bool:
    """A drawn bar does. A lath that is level for a while goes on in the next rows."""
    beside = marks.inked[bar.padded(2, 0).window[0]]
    beyond = beside[:, : max(0, bar.left - 2)][:, -4:], beside[:, bar.right + 2 :][:, :4]
    return not any(part.size and part.any(axis=0).all() for part in beyond)


def _is_drawn(marks: Marks, bar: Box) -> bool:
    """Whether a bar is free of noise, is a rule in full ink, or is a box with writing in it."""
    distance, inked = marks.distance[bar.window], marks.inked[bar.window]
    if np.bincount(distance[inked]).max() > 0.85 * inked.sum():
        return True
    if np.median(distance) > max(8, marks.contrast / 8):
        return False
    if bar.right - bar.left >= max(50, 10 * bar.height):
        return True
    return (
        bar.height >= 10 and 0.03 < float(np.mean(distance[2:-2, 2:-2] > marks.contrast / 2)) < 0.4
    )


def _with_ticks(inked: np.ndarray, bar: Box) -> Box:
    """The bar with the ticks at both its ends, but no pore of its colour that it touches."""
    reach = max(12, (bar.right - bar.left) // 6)
    columns = inked[:, bar.left : bar.right]
    ticks = []
    for rows in (columns[: bar.top][::-1][:reach], columns[bar.bottom :][:reach]):
        lengths = np.logical_and.accumulate(rows, axis=0).sum(axis=0)
        ticks.append(int(min(lengths[:3].max(), lengths[-3:].max())))
    return bar._replace(top=bar.top - ticks[0], bottom=bar.bottom + ticks[1])


def with_backing(grey: np.ndarray, box: Box) -> Box:
    """The opaque, translucent or framed rectangle behind a box. Without one, an empty box."""
    height, width = grey.shape
    inner = box.padded(-2)
    reach = max(16, box.height)
    rows, columns = inner.window
    sides = (
        grey[rows, : max(0, inner.left)].T[::-1][: 4 * reach],
        grey[: max(0, inner.top), columns][::-1][: 2 * reach],
        grey[rows, inner.right :].T[: 4 * reach],
        grey[inner.bottom :, columns][: 2 * reach],
    )
    rooms = (inner.left, inner.top, width - inner.right, height - inner.bottom)
    edges = [_first_edge(side) for side in sides]
    # The box may lie against the frame, on two sides at most.
    margins = [
        room if edge is None and room <= len(side) else edge
        for edge, room, side in zip(edges, rooms, sides, strict=True)
    ]
    if edges.count(None) > 2 or None in margins:
        return Box(0, 0, 0, 0)
    return Box(*(np.array(inner) + np.array(margins) * (-1, -1, 1, 1)).tolist())


def _first_edge(lines: np.ndarray) -> int | None:
    """How many lines to pass until all of a line has stepped the same way."""
    steps = lines[2:].astype(np.int16) - lines[:-2]
    if not steps.size:
        return None
    agreeing = np.maximum((steps > 8).mean(axis=1), (steps < -8).mean(axis=1))
    edges = np.flatnonzero(agreeing >= 0.85)
    return int(edges[0]) + 4 if len(edges) else None
