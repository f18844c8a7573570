"""The values that a mask file stores, before any of them means a class."""

import re
import reprlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageColor

from mmmetallo.imaging import read_raw
from mmmetallo.labels.problems import LabelError

Value = int | str  # a grey level or palette index, or "#rrggbb". A grey colour is its level.

_MOST_VALUES = 2**18  # more is a photograph, and would be slow to list


def colour_value(red: int, green: int, blue: int) -> Value:
    return red if red == green == blue else f"#{red:02x}{green:02x}{blue:02x}"


def as_rgb(value: Value) -> tuple[int, ...]:
    return tuple(bytes.fromhex(value[1:])) if isinstance(value, str) else (value,) * 3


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

    shape: tuple[int, int]
    stored: list[Value]  # each value that occurs, once
    shown: list[Value]  # the same, but a palette index as its colour
    has_palette: bool
    run_values: np.ndarray  # positions in `stored`
    run_lengths: np.ndarray

    def values(self, by_colour: bool) -> list[Value]:
        return self.shown if by_colour else self.stored

    def areas(self) -> np.ndarray:
        return np.bincount(self.run_values, self.run_lengths)

    def relabel(self, indices: list[int]) -> np.ndarray:
        """The uint8 mask that has `indices[k]` where the k-th value is stored."""
        runs = np.array(indices, np.uint8)[self.run_values]
        return runs.repeat(self.run_lengths).reshape(self.shape)


def read_stored_mask(path: Path, page: int = 0) -> StoredMask:
    pixels, palette = read_raw(path, page)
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
    return StoredMask(pixels.shape, stored, shown, palette is not None, run_values, lengths)


def _packed(pixels: np.ndarray) -> np.ndarray:
    """RGB as one number a pixel, 16 bits a channel."""
    if pixels.dtype == np.uint16 and pixels.max() > 255:
        pixels = pixels >> 8
    channels = np.zeros((*pixels.shape[:2], 4), "<u2")
    for channel in range(3):
        channels[..., 2 - channel] = pixels[..., channel]
    return channels.view("<u8")[..., 0]
