"""The pixels that may be impulse noise, as against the smallest particles."""

from itertools import product

import cv2
import numpy as np

REACH = 5  # pixels further away than this have no say
_LEAST_GAP, _TEXTURE_FACTOR = 13, 3  # grey levels, plus this many times the local texture
_LEAST_CLIPPED_GAP = 8
_ABRUPTNESS = 0.4
_NOISY_SHARE = 0.003  # clean micrographs stay under 0.001; 2 % of noise gives 0.01


def has_impulse_noise(grey: np.ndarray) -> bool:
    """Whether a uint8 image is strewn with white or black pixels that no neighbour comes near."""
    ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    salt = np.count_nonzero((grey == 255) & (cv2.dilate(grey, ring) < 192))
    pepper = np.count_nonzero((grey == 0) & (cv2.erode(grey, ring) > 32))
    return bool(salt + pepper > _NOISY_SHARE * grey.size)


def suspect_impulses(grey: np.ndarray) -> np.ndarray:
    """Mark the pixels of a full-range uint8 image that their 8 neighbours do not bear out.

    A pixel is suspect if at most one neighbour is like it, for the texture there. Pure black and
    white, the usual impulses, are also suspect in twos and threes. Neither is suspect where its
    neighbours already rise most of the way to it, as they do around a real particle.
    """
    height, width = grey.shape
    padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REFLECT_101)
    least, second_least, least_unequal = (np.full_like(grey, 255) for _ in range(3))
    equals = np.zeros_like(grey)
    for y, x in product(range(3), repeat=2):
        if (y, x) != (1, 1):
            gap = cv2.absdiff(grey, padded[y : y + height, x : x + width])
            second_least = np.minimum(second_least, np.maximum(least, gap))
            least = np.minimum(least, gap)
            least_unequal = np.minimum(least_unequal, gap - 1)  # a gap of 0 wraps round to 255
            equals += gap == 0
    texture = cv2.boxFilter(second_least, cv2.CV_32F, (9, 9))
    abrupt = np.float32(_ABRUPTNESS) * cv2.absdiff(grey, cv2.medianBlur(grey, 5))
    lone = second_least > np.maximum(_LEAST_GAP + _TEXTURE_FACTOR * texture, abrupt)
    clipped = ((grey == 0) | (grey == 255)) & (equals < 3)
    return lone | (clipped & (least_unequal >= np.maximum(_LEAST_CLIPPED_GAP + texture, abrupt)))
