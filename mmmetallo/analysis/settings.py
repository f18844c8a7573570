"""What the user may ask of a measurement, whatever made the masks or boxes."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, parse_length
from mmmetallo.imaging.scale_rows import give_scales
from mmmetallo.imaging.scale_table import TABLE_SUFFIXES
from mmmetallo.measure.summary import Asked
from mmmetallo.tasks import TASKS


@dataclass
class Settings:
    pixel_size: float | str | Path | None = None  # micrometres, a length in words, or a table
    data_bar: int | None = None  # rows to leave out at the bottom; None finds them
    whole_image: bool = False  # measure resin, empty corners and lettering too
    min_size: float | str | None = None  # micrometres, or a length in words, which may be in px
    rolling_direction: str | None = None
    grain_size: Sequence[str] = ()  # class names
    nodularity: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.data_bar is not None and self.data_bar < 0:
            raise InputError(f"--data-bar is a number of rows, 0 for none, not {self.data_bar}.")
        if self.rolling_direction not in (None, "horizontal", "vertical"):
            raise InputError("--rolling-direction is horizontal or vertical.")
        self.min_size_px(1)
        self.grain_size, self.nodularity = (
            [names] if isinstance(names, str) else list(names)
            for names in (self.grain_size, self.nodularity)
        )

    def for_method(self, method: dict[str, Any]) -> "Settings":
        """With the grain sizes that need no asking, unless anything is asked in vain."""
        task, classes = TASKS[method["task"]], method["classes"]
        if not task.has_outlines and (self.nodularity or self.rolling_direction):
            raise InputError(
                "Nodularity and banding need outlines, and this model gives boxes."
                " Leave out --nodularity and --rolling-direction, or use a segmentation model."
            )
        for name in (*self.grain_size, *self.nodularity):
            if name not in classes:
                raise InputError(f"There is no class {name!r}. Choose from: {', '.join(classes)}.")
        grains = [name for name in classes if name in self.grain_size or task.are_grains(name)]
        return replace(self, grain_size=grains)

    def min_size_px(self, pixel_size: float | None) -> float | None:
        """The least diameter that is counted, if the user has set one."""
        if self.min_size is None:
            return None
        if in_pixels := re.fullmatch(r"\s*(\d+\.?\d*)\s*px\s*", str(self.min_size)):
            return float(in_pixels[1])
        size = 0 if str(self.min_size) == "0" else _micrometres(self.min_size)
        if size and not pixel_size:
            raise InputError(
                f"--min-size {self.min_size} needs a scale, and none is known. Give --pixel-size,"
                " or a size such as 5px."
            )
        return size / (pixel_size or 1)

    def asked_of(self, name: str) -> Asked:
        return Asked(self.rolling_direction, name in self.grain_size, name in self.nodularity)

    @property
    def scale_table(self) -> Path | None:
        size = self.pixel_size
        is_table = isinstance(size, os.PathLike) or str(size).lower().endswith(TABLE_SUFFIXES)
        return Path(str(size)) if is_table else None

    def apply_to(self, fields: Sequence[Field]) -> None:
        for field in fields:
            field.bar_rows = self.data_bar
        if table := self.scale_table:
            give_scales(fields, table)
            if fields and not any(field.given_scale for field in fields):
                raise InputError(
                    f"{table}: no row names one of the images. Name them like {fields[0].file}."
                )
        elif self.pixel_size is not None:
            give_scales(fields, _micrometres(self.pixel_size))


def _micrometres(length: float | str | Path) -> float:
    return parse_length(str(length), unit="" if isinstance(length, str) else "um")
