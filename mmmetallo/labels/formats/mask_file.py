"""The values that a mask file stores, before any of them means a class."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ImageColor

from mmmetallo.imaging import read_raw
from mmmetallo.labels.problems import LabelError

Value = int | str  # a grey level or palette index, or "#rrggbb". A grey colour is its level.

_MOST_VALUES = 2**20  # more is a photograph, and would be slow to list
_SAME_COLOUR = 8  # levels in each channel, by which colour profiles and pickers shift a colour
_DARKEST_COLOUR = 32  # below this, tools count classes in a channel
_INVERTED_GREYS = np.arange(255, -1, -1).repeat(3).reshape(-1, 3)


def colour_value(red: int, green: int, blue: int) -> Value:
    return red if red == green == blue else f"#{red:02x}{green:02x}{blue:02x}"


def as_rgb(value: Value) -> tuple[int, ...]:
    return tuple(bytes.fromhex(value[1:])) if isinstance(value, str) else (value,) * 3


def is_near(one: Value, other: Value) -> bool:
    """Whether two values look like one colour."""
    first, second = np.array(as_rgb(one)), np.array(as_rgb(other))
    is_bright = min(first.max(), second.max()) > _DARKEST_COLOUR
    return bool(is_bright and np.abs(first - second).max() <= _SAME_COLOUR)


def value_order(value: Value) -> tuple[bool, Value]:
    return isinstance(value, str), value


def value_name(value: Value) -> str:
    """The name of an undeclared class, which is thus the same in every folder."""
    return value if isinstance(value, str) else f"value {value}"


def parse_value(entry: Any) -> Value:
    """A declared value: 85, "#ff0000", red or [255, 0, 0]."""
    if isinstance(entry, list) and all(isinstance(part, str) for part in entry):
        entry = ",".join(entry)
    if not isinstance(entry, str) or not entry:
        raise ValueError(f"found {reprlib.repr(entry)} for a value (a # colour needs quotes)")
    if re.fullmatch(r"[-+]?\d+", entry):
        return int(entry)
    if re.fullmatch(r"\(?\d+, *\d+, *\d+\)?", entry):
        entry = f"rgb({entry.strip('()')})"
    colour = ImageColor.getrgb(entry)[:3]
    if max(colour) > 255:
        raise ValueError(f"{entry} has a part above 255")
    return colour_value(*colour)


@dataclass(frozen=True)
class StoredMask:
    """A mask as runs of equal pixels, which are far fewer than the pixels."""

    path: Path
    page: int
    shape: tuple[int, int]
    stored: list[Value]  # each value that occurs, once
    shown: list[Value]  # the same, but a palette index as its colour
    has_palette: bool
    run_values: np.ndarray  # positions in `stored`
    run_lengths: np.ndarray

    @property
    def is_jpeg(self) -> bool:
        return self.path.suffix.lower() in (".jpg", ".jpeg")

    def values(self, by_colour: bool) -> list[Value]:
        return self.shown if by_colour else self.stored

    def areas(self) -> np.ndarray:
        return np.bincount(self.run_values, self.run_lengths, len(self.stored))

    def top(self, rows: int) -> "StoredMask":
        """At most that many rows. Some values may then have no area."""
        shape = min(rows, self.shape[0]), self.shape[1]
        ends = self.run_lengths.cumsum().clip(max=shape[0] * shape[1])
        return replace(self, shape=shape, run_lengths=np.diff(ends, prepend=0))

    def relabel(self, indices: Sequence | np.ndarray, dtype: type = np.uint8) -> np.ndarray:
        """The image that has `indices[k]` where the k-th value is stored."""
        runs: np.ndarray = np.array(indices, dtype)[self.run_values]
        return runs.repeat(self.run_lengths).reshape(self.shape)

    def where(self, chosen: Sequence[bool] | np.ndarray) -> np.ndarray:
        """The pixels of the chosen values."""
        return self.relabel(chosen, bool)

    def positions(self, chosen: Sequence[bool]) -> np.ndarray:
        """An id image that counts the chosen values from 1."""
        return self.relabel(np.cumsum(chosen) * chosen, np.int32)

    def two_tones(self, counted: Sequence[bool]) -> np.ndarray:
        """The pixels that differ from the commonest tone by over half the greatest difference."""
        tones = np.array([as_rgb(value) for value in self.shown], float)
        contrast = np.linalg.norm(tones - tones[(self.areas() * counted).argmax()], axis=1)
        contrast *= counted
        return self.where(contrast > contrast.max() / 2)

    def fills_squares(self) -> np.ndarray:
        """Whether each value fills a 3 x 3 square, as those along a smoothed edge do not."""
        positions = self.relabel(np.arange(len(self.stored)), np.float32)
        square = np.ones((3, 3), np.uint8)
        inner = positions[cv2.morphologyEx(positions, cv2.MORPH_GRADIENT, square) == 0]
        return np.bincount(inner.astype(np.int32), minlength=len(self.stored)) > 0


def read_stored_mask(path: Path, page: int = 0, rows: int | None = None) -> StoredMask:
    """`rows` keeps only that many from the top."""
    pixels, palette = read_raw(path, page)
    pixels = pixels[:rows]
    if palette is not None and np.array_equal(palette, _INVERTED_GREYS):
        palette = None  # ImageJ's inverting LUT changes the display, and not what 255 means
    is_rgb = pixels.ndim == 3
    if is_rgb:
        pixels = _packed(pixels)
    flat = pixels.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    numbers, run_values = np.unique(flat[starts], return_inverse=True)
    if len(numbers) > _MOST_VALUES or not np.all(np.isfinite(numbers) & (numbers == numbers // 1)):
        raise LabelError(
            path,
            "holds fractions or countless values, like a photograph or a probability map",
            "Save the mask with one whole number or flat colour for each class.",
        )
    stored: list[Value] = [int(number) for number in numbers.tolist()]
    if is_rgb:
        stored = [colour_value(n >> 32, n >> 16 & 0xFFFF, n & 0xFFFF) for n in numbers.tolist()]
    shown = stored
    if palette is not None:
        shown = [colour_value(*rgb) for rgb in palette.take(numbers, 0, mode="clip").tolist()]
    lengths = np.diff(starts, append=len(flat))
    return StoredMask(
        path, page, pixels.shape, stored, shown, palette is not None, run_values, lengths
    )


def _packed(pixels: np.ndarray) -> np.ndarray:
    """RGB as one number a pixel, 16 bits a channel."""
    if pixels.dtype == np.uint16 and pixels.max() > 255:
        pixels = pixels >> 8
    channels = np.zeros((*pixels.shape[:2], 4), "<u2")
    for channel in range(3):
        channels[..., 2 - channel] = pixels[..., channel]
    return channels.view("<u8")[..., 0]
