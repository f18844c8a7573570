"""What the masks of a set hold between them, and whether that can be classes at all."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.formats.mask_file import (
    StoredMask,
    Value,
    as_rgb,
    is_near,
    read_stored_mask,
    value_order,
)
from mmmetallo.labels.problems import LabelError, Problem, noting

MAX_UNDECLARED_VALUES = 32
SURELY_MATRIX = 0.85  # of the area, for a value that also surrounds the others
_LOOKED_AT = 5  # masks


class Ground(NamedTuple):
    """The value that fills nearly all of a mask."""

    page: int
    stored: Value
    shown: Value


@dataclass
class Survey:
    # The values of each file, as stored and as shown: see `StoredMask`.
    files: dict[Path, tuple[list[Value], list[Value]]] = field(default_factory=dict)
    stored_areas: Counter[Value] = field(default_factory=Counter)
    shown_areas: Counter[Value] = field(default_factory=Counter)
    palette: set[tuple[Value, Value]] = field(default_factory=set)  # (index, colour)
    refusals: list[Problem] = field(default_factory=list)  # why masks cannot be class masks
    kept: list[StoredMask] = field(default_factory=list)
    grounds: dict[Path, Ground] = field(default_factory=dict)

    @property
    def stored(self) -> set[Value]:
        return set(self.stored_areas)

    @property
    def shown(self) -> set[Value]:
        return set(self.shown_areas)

    def read(
        self, masks: list[tuple[Path, int]], declared: Declaration, problems: list[Problem]
    ) -> None:
        for path, page in masks:
            with noting(problems, path):
                mask = read_stored_mask(path, page)
                self.kept = [*self.richest(), mask]
                with noting(self.refusals, path):
                    if not declared.values:
                        _refuse_unless_flat(path, mask)
                    self._add(mask)

    def richest(self) -> list[StoredMask]:
        """The few masks with the most values, which show best what the set is."""
        return sorted(self.kept, key=lambda mask: -len(mask.stored))[:_LOOKED_AT]

    def _add(self, mask: StoredMask) -> None:
        self.files[mask.path] = mask.stored, mask.shown
        areas = mask.areas()
        for stored, shown, area in zip(mask.stored, mask.shown, areas.tolist(), strict=True):
            if area >= SURELY_MATRIX * mask.shape[0] * mask.shape[1]:
                self.grounds[mask.path] = Ground(mask.page, stored, shown)
            self.stored_areas[stored] += area
            self.shown_areas[shown] += area
        if mask.has_palette and len(set(mask.shown)) == len(mask.shown):
            self.palette.update(zip(mask.stored, mask.shown, strict=True))

    def counts_colours(self, known: set[Value]) -> bool:
        """Whether a palette's colours tell the classes, and not its indices."""
        if self._palettes_disagree() or any(isinstance(value, str) for value in known):
            return True
        return bool(known) and self.shown <= known and not self.stored <= known  # known greys

    def are_one_colour(self, one: Value, other: Value) -> bool:
        """Close grey levels may number classes, unless they are white in different files."""
        if isinstance(one, str) or isinstance(other, str):
            return is_near(one, other)
        if min(one, other) < 250 or max(one, other) > 255:
            return False
        return not any(one in shown and other in shown for _, shown in self.files.values())

    def _palettes_disagree(self) -> bool:
        """Whether an index cannot be trusted: editors renumber a palette when they save."""
        indices = {index for index, _ in self.palette}
        colours = {colour for _, colour in self.palette}
        also_without_palette = any(colour != 0 and colour in self.stored for colour in colours)
        return min(len(indices), len(colours)) < len(self.palette) or also_without_palette


def _refuse_unless_flat(path: Path, mask: StoredMask) -> None:
    """Name the cause when a mask's values cannot each be a class."""
    count, is_jpeg = len(mask.stored), mask.is_jpeg
    if count <= (2 if is_jpeg else 4):
        return
    is_numbered = set(mask.stored) <= set(range(count + MAX_UNDECLARED_VALUES))
    if count <= MAX_UNDECLARED_VALUES and not is_jpeg and (is_numbered or _rim_values(mask) < 3):
        return

    areas = Counter(dict(zip(mask.shown, mask.areas(), strict=True)))
    common = [value for value, _ in areas.most_common(MAX_UNDECLARED_VALUES)]
    paints = [value for value in common if np.ptp(as_rgb(value)) > 127][:4]
    flat = {value for value in common if areas[value] > 0.02 * areas.total()}
    unpainted = [area for value, area in areas.items() if value not in paints]
    if paints and max(unpainted, default=0) < 0.2 * sum(unpainted):
        cause = "colours seem painted over the micrograph"
        example = {f"name{number}": value for number, value in enumerate(paints, 1)}
        fix = f"Declare in labels.yaml `painted: true` and `classes: {as_yaml(example)}`."
    elif not is_jpeg and 2 * _rim_values(mask) < count:
        cause = "each object seems to have a number of its own"
        fix = "Declare in labels.yaml `marks: objects`."
    else:
        cause = "JPEG compression" if is_jpeg else "anti-aliasing, resizing or JPEG compression"
        cause += " has blended the classes"
        levels = sorted(flat - {0}, key=value_order) or [255]
        example = {f"name{number}": value for number, value in enumerate(levels[-4:], 1)}
        fix = (
            "Save masks as PNG without smoothing, or declare in labels.yaml `nearest: true` and"
            f" the true values, like `classes: {as_yaml(example)}`."
        )
    raise LabelError(path, f"holds {count} values, so {cause}", fix)


def _rim_values(mask: StoredMask) -> int:
    """How many values fill no 3 x 3 square, as those along a smoothed edge do not."""
    return int(np.count_nonzero(~mask.fills_squares()))


def as_yaml(values: dict[str, Value]) -> str:
    return "{" + ", ".join(f"{name}: {value!r}" for name, value in values.items()) + "}"
