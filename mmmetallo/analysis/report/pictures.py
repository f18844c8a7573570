"""A field's picture with and without what was found, and its scale bar."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from mmmetallo.imaging import Picture, write_image
from mmmetallo.imaging.draw import hatch, rgb_copy
from mmmetallo.tasks import Result

_SMALLEST_SIDE, _LARGEST_SIDE = 320, 1280
_FINE = [cv2.IMWRITE_JPEG_QUALITY, 85]
_FINE += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]  # thin outlines
_COMPACT = [cv2.IMWRITE_JPEG_QUALITY, 65, cv2.IMWRITE_JPEG_OPTIMIZE, 1]


class Pictures(NamedTuple):
    """Two JPEG files of one size."""

    original: bytes
    overlay: bytes


class ScaleBar(NamedTuple):
    share: float  # of the picture's width
    label: str


def draw_pictures(picture: Picture, found: Result) -> Pictures:
    """Draw at a size fit for a screen. The data bar is hatched, as is all else that is left out."""
    longest = max(picture.frame.shape[:2])
    zoom = min(math.ceil(_SMALLEST_SIDE / longest), _LARGEST_SIDE / longest)
    original = _resize(picture.frame, zoom)
    rows, width = max(1, round(len(picture.image) * zoom)), original.shape[1]
    overlay = rgb_copy(original)
    overlay[:rows] = found.draw(original[:rows], zoom)
    counted = np.zeros(original.shape[:2], np.uint8)
    valid = np.ones((1, 1), bool) if picture.valid is None else picture.valid
    counted[:rows] = cv2.resize(
        valid.view(np.uint8), (width, rows), interpolation=cv2.INTER_NEAREST_EXACT
    )
    return Pictures(_encode(original, _FINE), _encode(hatch(overlay, counted > 0), _FINE))


def fit_pictures(pictures: Pictures, budget: int) -> Pictures:
    """Compress and shrink until the two together take at most `budget` bytes."""
    if sum(map(len, pictures)) <= budget:
        return pictures
    images, zoom = [_decode(picture) for picture in pictures], 1.0
    while True:
        pictures = Pictures(*(_encode(_resize(image, zoom), _COMPACT) for image in images))
        size = sum(map(len, pictures))
        if size <= budget:
            return pictures
        zoom *= 0.97 * math.sqrt(budget / size)


def scale_bar(width_px: int, pixel_size: float | None) -> ScaleBar:
    """A round length of at most a quarter of the width; in pixels where there is no scale."""
    width = width_px * (pixel_size or 1)
    decade = 10 ** math.floor(math.log10(width / 4))
    length = max(step * decade for step in (1, 2, 5) if step == 1 or step * decade <= width / 4)
    if pixel_size is None:
        return ScaleBar(length / width, f"{length:g} px")
    size, unit = (1e3, "mm") if length >= 1e3 else (1, "µm") if length >= 1 else (1e-3, "nm")
    return ScaleBar(length / width, f"{length / size:g} {unit}")


def write_overlay(pictures: Pictures, facts: dict[str, Any], path: Path) -> None:
    """Write the overlay with its scale bar on a strip below it, where it hides nothing."""
    overlay = _decode(pictures.overlay)
    bar = scale_bar(facts["width_px"], facts["pixel_size_um"])
    strip = np.full((32, *overlay.shape[1:]), 255, np.uint8)
    end = 8 + round(bar.share * overlay.shape[1])
    strip[13:19, 8:end] = 0
    label = bar.label.replace("µ", "u")  # OpenCV 4 draws only ASCII
    cv2.putText(
        strip, label, (end + 8, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0), 1, cv2.LINE_AA
    )
    write_image(path, np.vstack([overlay, strip]))


def _resize(image: np.ndarray, zoom: float) -> np.ndarray:
    size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _encode(image: np.ndarray, options: list[int]) -> bytes:
    stored = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
    return cv2.imencode(".jpg", stored, options)[1].tobytes()


def _decode(picture: bytes) -> np.ndarray:
    stored = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
    return cv2.cvtColor(np.asarray(stored), cv2.COLOR_BGR2RGB)
