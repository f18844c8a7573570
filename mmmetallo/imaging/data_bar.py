"""The strip of text that an instrument puts below the picture."""

from pathlib import Path

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.reading import open_tiff_page, to_grey
from mmmetallo.imaging.scale import fei_metadata
from mmmetallo.imaging.sem_notes import read_notes

_LARGEST_SHARE = 0.3  # of the frame's height
_FEWEST_ROWS = 8
_SAME_GREY = 12  # allows for JPEG ringing
_INK_CONTRAST = 90
_FEWEST_LETTERS = 3
_SOLID = 0.68  # a small disc or a square fills this share of its box; most letters fill less


def data_bar_rows(path: Path | None, image: np.ndarray, field: int = 0) -> int:
    """The rows at the bottom to leave out: from metadata, else where plain to see, else 0."""
    if path is not None:
        with open_tiff_page(path, field) as page:
            recorded = fei_metadata(page).get("Image", {}) if page is not None else {}
        height, width = image.shape[:2]
        if recorded.get("ResolutionX") == width and 0 < recorded.get("ResolutionY", 0) <= height:
            return height - recorded["ResolutionY"]
        if rows := _noted_bar_rows(path, image, field):
            return rows
    return _visible_bar_rows(image)


def _noted_bar_rows(path: Path, image: np.ndarray, field: int) -> int:
    """Notes outlive a bar that was cropped off, so the rows must still be mostly of one grey."""
    try:
        notes = read_notes(path, field)
    except InputError:  # reading the scale says so, unless the user has given one
        return 0
    height, width = image.shape[:2]
    if notes is None or notes.width not in (None, width):
        return 0
    rows = notes.bar_rows or height - (notes.picture_rows or height)
    if not 0 < rows < height:
        return 0
    greys = np.bincount(to_grey(image[-rows:]).ravel())
    return rows if greys.max() > 0.3 * greys.sum() else 0


def _visible_bar_rows(image: np.ndarray) -> int:
    """A bar is flat, has a straight upper edge across the frame, and holds a line of text."""
    height, width = image.shape[:2]
    tallest = int(height * _LARGEST_SHARE)
    if tallest < _FEWEST_ROWS:
        return 0
    strip = to_grey(image[-tallest - 1 :])
    rows = strip[::-1, :: width // 1024 + 1].astype(np.int16)  # from the bottom up
    paper = int(np.bincount(rows[: max(_FEWEST_ROWS, height // 30)].ravel()).argmax())

    def share_near(row: np.ndarray, grey: float | np.ndarray) -> float:
        return float(np.mean(np.abs(row - grey) <= _SAME_GREY))

    found = 0
    line = max(3, height // 200)  # rows of a ruled line, or of the picture that Zeiss leaves below
    for count in range(line + 1, tallest + 1):
        row, above = rows[count - 1], rows[count]
        is_ruled = share_near(row, np.median(row)) >= 0.8
        if not is_ruled and share_near(row, paper) < 0.3:
            break
        if count >= _FEWEST_ROWS and is_ruled and share_near(row, above) < 0.5:
            found = count
        # A frame is thin: rows on end with none of the bar's grey are a flat part of the picture.
        if count > 2 * line and share_near(rows[count - line - 1 : count], paper) < 0.1:
            break
    return found if found and _holds_text(strip[-found:], paper) else 0


def _holds_text(bar: np.ndarray, paper: int) -> bool:
    """Whether the strip is flat but for marks of one height that stand side by side on a line."""
    difference = cv2.absdiff(bar, np.full_like(bar, paper))
    if np.mean(difference <= 2) < 0.4:  # resin or a smooth phase has noise, a drawn bar has none
        return False
    stats = cv2.connectedComponentsWithStats((difference > _INK_CONTRAST).view(np.uint8))[2]
    left, top, width, height, area = stats[1:].T
    is_letter = (height >= 5) & (top > 0) & (height < len(bar)) & (width <= 4 * height)
    lines, counts = np.unique(np.c_[top, height][is_letter], axis=0, return_counts=True)
    for line_top, line_height in lines[counts >= 2]:
        on_line = is_letter & (np.abs(top + height - line_top - line_height) <= line_height // 2)
        if (area >= _SOLID * width * height)[on_line].all():
            continue
        order = np.argsort(left[on_line])
        gaps = left[on_line][order][1:] - (left + width)[on_line][order][:-1]
        if np.count_nonzero(gaps <= line_height) >= _FEWEST_LETTERS - 1:
            return True
    return False
