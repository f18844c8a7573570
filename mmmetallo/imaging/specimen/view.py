"""A picture of the specimen alone, for what is judged on a whole image."""

import cv2
import numpy as np

CELLS = 64  # along each side
SMALLEST_SHARE = 0.1  # a rectangle is used only if it shows this much of the specimen


def specimen_view(image: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """The largest valid rectangle or, if that is small, the image with its invalid part flat."""
    if valid is None or not valid.any():
        return image
    step = -(-max(valid.shape) // CELLS)
    cell = np.ones((step, step), np.uint8)
    whole = cv2.erode(valid.view(np.uint8), cell, anchor=(0, 0))[::step, ::step] > 0
    view = image[tuple(slice(start * step, end * step) for start, end in _largest_block(whole))]
    if view.shape[0] * view.shape[1] >= SMALLEST_SHARE * np.count_nonzero(valid):
        return view
    filled = image.copy()
    filled[~valid] = np.median(image[valid], axis=0)
    return filled


def _largest_block(cells: np.ndarray) -> tuple[tuple[int, int], tuple[int, int]]:
    """The rows and the columns, as ranges, of the largest rectangle of true cells."""
    best, most = ((0, 0), (0, 0)), 0
    places = np.arange(1, cells.shape[1] + 1)
    for top in range(len(cells)):
        spanned = np.logical_and.accumulate(cells[top:], axis=0)
        widths = places - np.maximum.accumulate(places * ~spanned, axis=1)
        areas = widths * np.arange(1, len(spanned) + 1)[:, None]
        row, column = divmod(int(areas.argmax()), len(places))
        if areas[row, column] > most:
            most = areas[row, column]
            best = (top, top + row + 1), (column + 1 - int(widths[row, column]), column + 1)
    return best
