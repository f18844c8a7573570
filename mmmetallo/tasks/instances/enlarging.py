"""Bringing numbered objects to another resolution, with smooth outlines."""

import cv2
import numpy as np

from mmmetallo.tasks.masks.stitching import resample_plane

SMOOTHING = 0.7  # a Gaussian's sigma, in the pixels given


def resample_ids(given: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Each pixel goes to the object that covers most around it: the nearest would leave steps."""
    from scipy.ndimage import find_objects

    if given.shape == size:
        return given
    ids, best = np.zeros(size, np.int32), np.zeros(size, np.uint8)
    step = np.divide(given.shape, size)
    for number, (rows, columns) in enumerate(find_objects(given), start=1):
        start = np.maximum([rows.start - 2, columns.start - 2], 0)
        stop = np.minimum([rows.stop + 2, columns.stop + 2], given.shape)
        own = given[start[0] : stop[0], start[1] : stop[1]] == number
        cover = cv2.GaussianBlur(own * np.uint8(255), (5, 5), SMOOTHING)
        first, last = (np.array([start, stop]) / step).round().astype(int)
        origin = (first + 0.5) * step - 0.5 - start
        cover = resample_plane(cover, origin[::-1], step[::-1], tuple((last - first).tolist()))
        window = np.s_[first[0] : last[0], first[1] : last[1]]
        ids[window][cover > best[window]] = number
        np.maximum(best[window], cover, out=best[window])
    return ids
