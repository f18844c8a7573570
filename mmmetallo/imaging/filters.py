"""The stages after PRPCA in section 4.2 of the paper. Each keeps a grey image's shape and dtype."""

import math
from functools import lru_cache

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.halos import check_grey, filter_tiles, white_level, without_halo

_BUTTERWORTH_ORDER = 4


def sharpen(image: np.ndarray, gain: float = 1.0, cutoff: float = 0.05) -> np.ndarray:
    """image + gain * (4th-order Butterworth high-pass), with `cutoff` in cycles a pixel.

    The paper names only the high-pass, which alone would remove the mean that Sauvola needs.
    """
    _check_range("sharpen: gain", gain, 0, 100)
    _check_range("sharpen: cutoff", cutoff, 0.005, 0.25)
    kernel = _butterworth_low_pass(cutoff)
    halo = len(kernel) // 2

    def sharpen_tile(tile: np.ndarray) -> np.ndarray:
        tile = tile.astype(np.float32)
        return without_halo(tile + gain * (tile - cv2.filter2D(tile, -1, kernel)), halo)

    sharp = filter_tiles(image, halo, sharpen_tile)
    # Floats have no limits of their own to clip the overshoot.
    is_unit_float = image.dtype.kind == "f" and image.min() >= 0 and image.max() <= 1
    return sharp.clip(0, 1, out=sharp) if is_unit_float else sharp


@lru_cache(maxsize=4)
def _butterworth_low_pass(cutoff: float) -> np.ndarray:
    """The filter as a kernel, which unlike one FFT of the image can be applied in tiles."""
    frequencies = np.fft.fftfreq(2 * math.ceil(3 / cutoff) + 1)  # by then it has decayed to e^-7
    radius = np.hypot(frequencies[:, None], frequencies)
    response = 1 / (1 + (radius / cutoff) ** (2 * _BUTTERWORTH_ORDER))
    return np.fft.fftshift(np.fft.ifft2(response).real).astype(np.float32)


def sauvola(
    image: np.ndarray, window: int = 51, k: float = 0.5, particles: str = "dark"
) -> np.ndarray:
    """Black and white by Sauvola's threshold, mean * (1 + k * (deviation / half of white - 1)).

    The rule finds dark objects; for `particles="bright"` it runs on the negative. Either way
    what was darker comes out black. Floats are taken to span 0 to 1.
    """
    _check_range("sauvola: window", window, 3, 1001)
    _check_range("sauvola: k", k, 0, 1)
    if window % 2 != 1:
        raise InputError(f"sauvola: window must be odd, not {window}.")
    if particles not in ("dark", "bright"):
        raise InputError(f"sauvola: particles must be 'dark' or 'bright', not {particles!r}.")
    white, bright, box = white_level(image), particles == "bright", (window, window)

    def binarise_tile(tile: np.ndarray) -> np.ndarray:
        tile = white - tile.astype(np.float64) if bright else tile.astype(np.float64)
        mean = cv2.boxFilter(tile, -1, box)
        deviation = np.sqrt(np.maximum(cv2.sqrBoxFilter(tile, -1, box) - mean**2, 0))
        is_matrix = tile > mean * (1 + k * (deviation / (white / 2) - 1))
        return without_halo(is_matrix != bright, window // 2) * white

    return filter_tiles(image, window // 2, binarise_tile)


def morphology(image: np.ndarray, radius: int = 1) -> np.ndarray:
    """Opening, then closing, by a disc: removes the bright and dark specks that it cannot enter."""
    check_grey(image)
    _check_range("morphology: radius", radius, 1, 50)
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    disc = (x**2 + y**2 <= radius**2).astype(np.uint8)
    opened = cv2.morphologyEx(image, cv2.MORPH_OPEN, disc)
    return cv2.morphologyEx(opened, cv2.MORPH_CLOSE, disc, dst=opened)


def _check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {value}.")
