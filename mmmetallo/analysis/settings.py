"""What the user may ask of a measurement, whatever made the masks or boxes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, parse_length
from mmmetallo.imaging.scale_rows import give_scales
from mmmetallo.imaging.scale_table import TABLE_SUFFIXES
from mmmetallo.measure.summary import Asked


@dataclass
class Settings:
    pixel_size: float | str | Path | None = None  # micrometres, a length in words, or a table
    data_bar: int | None = None  # rows to leave out at the bottom; None finds them
    rolling_direction: str | None = None
    grain_size: Sequence[str] = ()  # class names
    nodularity: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.data_bar is not None and self.data_bar < 0:
            raise InputError(f"--data-bar is a number of rows, 0 for none, not {self.data_bar}.")
        if self.rolling_direction not in (None, "horizontal", "vertical"):
            raise InputError("--rolling-direction is horizontal or vertical.")
        self.grain_size, self.nodularity = (
            [names] if isinstance(names, str) else list(names)
            for names in (self.grain_size, self.nodularity)
        )

    def check_classes(self, classes: Sequence[str], has_outlines: bool) -> None:
        if not has_outlines and (self.nodularity or self.rolling_direction):
            raise InputError(
                "Nodularity and banding need outlines, and this model gives boxes."
                " Leave out --nodularity and --rolling-direction, or use a segmentation model."
            )
        for name in (*self.grain_size, *self.nodularity):
            if name not in classes:
                raise InputError(f"There is no class {name!r}. Choose from: {', '.join(classes)}.")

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
            unit = "" if isinstance(self.pixel_size, str) else "um"
            give_scales(fields, parse_length(str(self.pixel_size), unit))
