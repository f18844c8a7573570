"""Scale bars, lettering and their backing boxes, drawn over the picture."""

from collections.abc import Iterator

import cv2
import numpy as np

from mmmetallo.imaging.reading import to_grey
from mmmetallo.imaging.specimen.bars import find_bars, with_backing
from mmmetallo.imaging.specimen.grid import step_for, thinned
from mmmetallo.imaging.specimen.marks import Box, Marks, distance_from, merged
from mmmetallo.imaging.specimen.text import find_captions, find_text

MOST_PIXELS = 2**22
CORNER = 1024  # pixels of a larger picture's corners, where small lettering is sought too
EXACT, COMPRESSED = 2, 20  # grey levels by which a stroke may differ from its ink


def find_lettering(image: np.ndarray, valid: np.ndarray) -> np.ndarray | None:
    """The rectangles around bars, boxes and lines of text."""
    step = step_for(image, MOST_PIXELS)
    boxes = [box.scaled(step) for box in _drawn_boxes(thinned(image, step), thinned(valid, step))]
    if step > 1:
        tops, lefts = ({0, max(0, side - CORNER)} for side in valid.shape)
        for corner in (Box(x, y, x + CORNER, y + CORNER) for x in lefts for y in tops):
            drawn = _drawn_boxes(image[corner.window], valid[corner.window])
            boxes += [box.moved(corner.left, corner.top) for box in drawn]
    if not boxes:
        return None
    found = np.zeros(valid.shape, bool)
    for box in boxes:
        found[box.window] = True
    return found


def _drawn_boxes(image: np.ndarray, valid: np.ndarray) -> list[Box]:
    grey = to_grey(image)
    unseen = ~valid * np.uint8(255)
    boxes: list[Box] = []
    for ink in _inks(image, grey, valid):
        distance = distance_from(ink, image)
        if np.ptp(ink) > 100:  # JPEG washes the colour out of thin lines, but keeps their grey
            luma = to_grey(ink.astype(np.uint8)[None, None])
            distance = cv2.addWeighted(distance, 0.5, distance_from(luma, grey), 0.5, 0)
        distance |= unseen
        boxes += _drawn_in_ink(distance)
    return boxes + [with_backing(grey, group) for group in merged(boxes)]


def _drawn_in_ink(distance: np.ndarray) -> Iterator[Box]:
    contrast = int(np.median(distance[::8, ::8]))
    if np.count_nonzero(distance <= max(COMPRESSED, contrast // 5)) < 8:
        return
    # Thick strokes hold the ink itself; thin, smoothed or compressed ones only come near it.
    for tolerance in {EXACT, min(COMPRESSED, contrast // 2), contrast // 2}:
        crowded = 0.25 if tolerance <= COMPRESSED else 0.08  # letters would merge with the picture
        if not 20 <= np.count_nonzero(distance <= tolerance) <= crowded * distance.size:
            continue
        marks = Marks(distance, tolerance, contrast)
        yield from find_text(marks)
        bars = list(find_bars(marks))
        are_few = sum(is_sure for _, is_sure in bars) <= 3  # more are lamellae or stringers
        for bar, is_sure in bars:
            captions = _captions(distance, bar, is_sure and are_few)
            if captions or (is_sure and are_few):
                yield from (bar.padded(2), *captions)


def _inks(image: np.ndarray, grey: np.ndarray, valid: np.ndarray) -> list[np.ndarray]:
    """Likely inks: the darkest, the brightest, those of ruled lines, and an unusually vivid one."""
    channels = 1 if image.ndim == 2 else 3
    flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 9), np.uint8)) == 0
    edge = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 1), np.uint8)) > 25
    ruled = image.reshape(-1, channels)[np.flatnonzero(flat & edge & valid)]
    colours, counts = np.unique(ruled[:: len(ruled) // 4096 + 1], axis=0, return_counts=True)
    candidates = [colours[index] for index in np.argsort(-counts)[:3] if counts[index] >= 12]
    if channels == 3:
        red, green, blue = cv2.split(image)
        chroma = cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue)
        most = int(chroma.max())
        if most > np.percentile(chroma[::8, ::8], 90) + 50:
            vivid = image.reshape(-1, 3)[np.flatnonzero(chroma > int(0.8 * most))]
            candidates.append(vivid[np.argsort(to_grey(vivid[None])[0])[len(vivid) // 2]])
    darkest, brightest = int(grey.min()), int(grey.max())
    extremes = (darkest if darkest > COMPRESSED else 0, brightest if brightest < 235 else 255)
    inks = [np.full(channels, float(level)) for level in extremes]
    for colour in candidates:
        if all(np.abs(colour - ink).max() > EXACT for ink in inks):
            inks.append(colour.astype(float))
    return inks


def _captions(distance: np.ndarray, bar: Box, is_sure: bool) -> list[Box]:
    """The text beside a bar, which needs less proof than text on its own."""
    reach = max(40, min(distance.shape) // 8)
    around = bar.padded(reach, 3 * reach)
    left, top = max(0, around.left), max(0, around.top)
    part = distance[around.window]
    contrast = int(np.median(distance[bar.padded(12).window]))
    chance = 0.3 if is_sure else 0.003
    return [
        line.moved(left, top)
        for tolerance in (EXACT, COMPRESSED, contrast // 3, contrast // 2, 2 * contrast // 3)
        for line in find_captions(Marks(part, tolerance, contrast), bar.moved(-left, -top), chance)
    ]
