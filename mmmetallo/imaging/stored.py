"""A field as its file stores it, and the limits on what is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

MAX_PIXELS = 400_000_000
MAX_FILE_BYTES = 4 * 2**30


class RefusedError(Exception):
    """A file that is understood but not read. The message gives the cause and the fix."""


@dataclass
class StoredField:
    """What the header says of a field, and how to decode it while the file is open."""

    height: int
    width: int
    orientation: int  # EXIF code, 1 to 8
    decode: Callable[[], np.ndarray]  # (H, W), or (H, W, C) grey + alpha, RGB or RGBA
    palette: np.ndarray | None = None  # (N, 3) uint8
    bits: int = 8
    min_is_white: bool = False
    decode_alpha: Callable[[], np.ndarray] | None = None  # (H, W), where the file has any


def too_many_pixels() -> RefusedError:
    return RefusedError(
        f"its header claims more than the limit of {MAX_PIXELS // 10**6} megapixels."
        " Cut it into smaller images"
    )


def row_bands(height: int, width: int) -> Iterator[slice]:
    """Bands of about a megapixel, so that the temporary arrays of a mosaic stay small."""
    rows = max(1, 2**20 // width)
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))
