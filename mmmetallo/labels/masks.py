"""Labels given as a mask file: of classes, of numbered objects, or of traced boundaries."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmmetallo.labels.blends import nearest_levels
from mmmetallo.labels.formats.mask_file import (
    StoredMask,
    Value,
    as_rgb,
    is_near,
    read_stored_mask,
)
from mmmetallo.labels.formats.mask_twins import ids_beside
from mmmetallo.labels.names import BACKGROUND, IGNORE
from mmmetallo.labels.objects import Numbered, number_regions, split_regions
from mmmetallo.labels.problems import LabelError
from mmmetallo.labels.tracings import grains_between, grown, line_phase

_PAINT_TOLERANCE = 80  # distance in RGB; any grey is at least 208 from a pure colour


@dataclass(frozen=True)
class MaskCoding:
    """What the stored values mean, in all masks of a set. Here each is a class."""

    names: dict[Value, str]
    by_colour: bool  # whether a palette's colours count, or its indices
    painted: bool = False
    nearest: bool = False

    def names_in(self, stored: StoredMask) -> list[str]:
        """The class of each value that the file holds."""
        return self.decode(stored.path, stored.values(self.by_colour))

    def paint(self, stored: StoredMask, indices: dict[str, int]) -> np.ndarray:
        if self.nearest and not self.painted and len(self.names) > 2:
            levels = sorted(self.names, key=lambda value: sum(as_rgb(value)))
            chosen = nearest_levels(stored, stored.values(self.by_colour), levels)
            return np.array([indices[self.names[level]] for level in levels], np.uint8)[chosen]
        return stored.relabel([indices[name] for name in self.names_in(stored)])

    def number(self, stored: StoredMask, indices: dict[str, int]) -> Numbered:
        return number_regions(self.paint(stored, indices))

    def decode(self, path: Path, values: list[Value]) -> list[str]:
        if self.nearest:
            return self._nearest(values)
        if self.painted:
            return [self.names.get(value, BACKGROUND) for value in values]
        names = {value: self._name_of(value) for value in values}
        if unknown := [str(value) for value, name in names.items() if not name]:
            shown = ", ".join(unknown[:6]) + (", ..." if len(unknown) > 6 else "")
            raise LabelError(
                path,
                f"holds values that are no declared class: {shown}",
                "Declare them under `classes` or `ignore`. If they come from JPEG compression or"
                " anti-aliasing, give each class its value and declare `nearest: true`; if the"
                " classes are painted over the micrograph, `painted: true`; if each object has"
                " its own, `marks: objects`.",
            )
        return [names[value] for value in values]

    def _name_of(self, value: Value) -> str:
        """That of the value, or else of the one colour that looks the same; empty if none."""
        if value in self.names:
            return self.names[value]
        colours = [own for own in self.names if isinstance(own, str) or isinstance(value, str)]
        near = {self.names[own] for own in colours if is_near(own, value)}
        return near.pop() if len(near) == 1 else ""

    def _nearest(self, values: list[Value]) -> list[str]:
        found = np.array([as_rgb(value) for value in values], float)
        distances = np.array([np.linalg.norm(found - as_rgb(own), axis=1) for own in self.names])
        names = [*self.names.values(), BACKGROUND]
        unpainted = self.painted & (distances.min(0) > _PAINT_TOLERANCE)
        return [names[index] for index in np.where(unpainted, -1, distances.argmin(0))]


@dataclass(frozen=True)
class TwinCoding(MaskCoding):
    """Class masks, each with an id image that tells its objects apart."""

    def number(self, stored: StoredMask, indices: dict[str, int]) -> Numbered:
        mask = self.paint(stored, indices)
        twin = ids_beside(stored.path)
        if twin is None:
            return number_regions(mask)
        numbers = read_stored_mask(twin, stored.page)
        if numbers.shape[1] != mask.shape[1] or numbers.shape[0] < len(mask):
            raise LabelError(twin, f"differs in size from {stored.path}", "Save both at one size.")
        own = numbers.positions([value != 0 for value in numbers.stored])[: len(mask)]
        # The mask has the last word, so that a correction of it alone is not lost.
        ids, found = number_regions(np.where(own > 0, np.uint8(0), mask))
        inside = (own > 0) & (mask > 0)
        pairs = own[inside].astype(np.int64) * 256 + mask[inside]
        pairs, positions = np.unique(pairs, return_inverse=True)
        ids[inside] = positions + len(found)
        return ids, np.r_[found, (pairs % 256).astype(np.uint8)]


@dataclass(frozen=True)
class IdCoding(MaskCoding):
    """Every value is an object of one class, but for those in `names`."""

    name: str = ""
    repeats: bool = False  # whether objects that lie apart may share a value
    has_lines: bool = False  # whether they are grains with a line of background between them

    def decode(self, path: Path, values: list[Value]) -> list[str]:
        return [self.names.get(value, self.name) for value in values]

    def paint(self, stored: StoredMask, indices: dict[str, int]) -> np.ndarray:
        mask = super().paint(stored, indices)
        if self.has_lines and self.name in self.names_in(stored):
            mask[mask == 0] = indices[self.name]
        return mask

    def number(self, stored: StoredMask, indices: dict[str, int]) -> Numbered:
        names = self.names_in(stored)
        ids = stored.positions([name == self.name for name in names])
        ran_out = len(names) >= 255 and set(stored.stored) <= set(range(256))  # 8 bits wrap round
        if self.repeats or ran_out:
            ids = split_regions(ids)
        if self.has_lines:
            ids = np.where(stored.where([name == IGNORE for name in names]), 0, grown(ids))
        return _of_one_class(ids, indices[self.name])


@dataclass(frozen=True)
class TracingCoding(MaskCoding):
    """Lines around grains. `names` holds the ignored values, and any declared colours."""

    name: str = ""
    least_area: int | None = None

    def names_in(self, stored: StoredMask) -> list[str]:
        return [IGNORE if name == IGNORE else self.name for name in super().names_in(stored)]

    def decode(self, path: Path, values: list[Value]) -> list[str]:
        return [self.names.get(value, BACKGROUND) for value in values]

    def number(self, stored: StoredMask, indices: dict[str, int]) -> Numbered:
        names = super().names_in(stored)
        is_ignored = stored.where([name == IGNORE for name in names])
        if self.painted:
            lines = stored.where([indices.get(name, 1) != 0 for name in names])
        else:
            lines = line_phase(stored.two_tones([name != IGNORE for name in names]))
        ids = grains_between(lines & ~is_ignored, self.least_area)
        ids[is_ignored] = 0
        return _of_one_class(ids, indices[self.name])


def _of_one_class(ids: np.ndarray, index: int) -> Numbered:
    indices = np.full(ids.max() + 1, index, np.uint8)
    indices[0] = 0
    return ids, indices


@dataclass(frozen=True)
class MaskLabels:
    path: Path
    page: int
    coding: MaskCoding

    def names(self) -> list[str]:
        return self.coding.names_in(read_stored_mask(self.path, self.page))

    def paint(self, size: tuple[int, int], indices: dict[str, int]) -> np.ndarray:
        return self.coding.paint(read_stored_mask(self.path, self.page, size[0]), indices)

    def number(self, size: tuple[int, int], indices: dict[str, int]) -> Numbered:
        return self.coding.number(read_stored_mask(self.path, self.page, size[0]), indices)
