"""What the user may ask of a measurement, whatever made the masks or boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmmetallo.errors import InputError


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

    def check_classes(self, classes: Sequence[str], boxes: bool) -> None:
        if boxes and (self.nodularity or self.rolling_direction):
            raise InputError(
                "Nodularity and banding need outlines, and this model gives boxes."
                " Leave out --nodularity and --rolling-direction, or use a segmentation model."
            )
        for name in (*self.grain_size, *self.nodularity):
            if name not in classes:
                raise InputError(f"There is no class {name!r}. Choose from: {', '.join(classes)}.")

    def asked_of(self, name: str) -> dict[str, Any]:
        """The arguments of `summarise` for one class."""
        return {
            "rolling_direction": self.rolling_direction,
            "grain_size": name in self.grain_size,
            "nodularity": name in self.nodularity,
        }
