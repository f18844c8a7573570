"""What the user may ask of a measurement, whatever made the masks or boxes."""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mmmetallo.analysis.heading import Heading
from mmmetallo.analysis.verdicts import DECISION_RULES, read_limits
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, parse_length
from mmmetallo.imaging.scale import Scale
from mmmetallo.imaging.scale_rows import give_scales
from mmmetallo.imaging.scale_table import TABLE_SUFFIXES
from mmmetallo.labels.names import class_key
from mmmetallo.measure.summary import Asked
from mmmetallo.tasks import TASKS

SPHEROIDISED_ASPECT = 3
_CARBIDES = ("carbide", "cementite")  # classes that get a spheroidised share unasked


@dataclass
class Settings:
    pixel_size: float | str | Path | None = None  # micrometres, a length in words, or a table
    data_bar: int | None = None  # rows to leave out at the bottom; None finds them
    whole_image: bool = False  # measure resin, empty corners and lettering too
    min_size: float | str | None = None  # micrometres, or a length in words, which may be in px
    rolling_direction: str | None = None
    grain_size: Sequence[str] = ()  # class names
    nodularity: Sequence[str] = ()
    layer: Sequence[str] = ()
    spheroidised_aspect: float | None = None  # the greatest aspect ratio of a spheroid
    pixel_sizes: Mapping[str, float | str] = field(default_factory=dict)  # by specimen or field
    limits: Mapping[str, Any] = field(default_factory=dict)  # as the method file has them
    decision_rule: str = "interval"
    heading: Heading = field(default_factory=Heading)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        """From a method, which also names the model."""
        return cls(**_own(cls, options), heading=Heading(**_own(Heading, options)))

    @property
    def options(self) -> dict[str, Any]:
        options = dataclasses.asdict(self)
        return options.pop("heading") | options

    def __post_init__(self) -> None:
        if self.data_bar is not None and self.data_bar < 0:
            raise InputError(f"--data-bar is a number of rows, 0 for none, not {self.data_bar}.")
        if self.rolling_direction not in (None, "horizontal", "vertical"):
            raise InputError("--rolling-direction is horizontal or vertical.")
        if self.decision_rule not in DECISION_RULES:
            raise InputError(f"`decision_rule` is {' or '.join(DECISION_RULES)}.")
        if self.spheroidised_aspect is not None and not 1 < self.spheroidised_aspect < 100:
            raise InputError("`spheroidised_aspect` is a length over a width, such as 3.")
        self.min_size_px(1)  # these two raise on a faulty entry
        read_limits(self.limits)
        self.grain_size, self.nodularity, self.layer = (
            [names] if isinstance(names, str) else list(names)
            for names in (self.grain_size, self.nodularity, self.layer)
        )

    def for_method(self, method: dict[str, Any]) -> "Settings":
        """Add grain size and nodularity where they apply. Refuse what the method cannot give."""
        task, classes = TASKS[method["task"]], method["classes"]
        if not task.has_outlines and (self.nodularity or self.rolling_direction or self.layer):
            raise InputError(
                "Nodularity, banding and layers need outlines, and this model gives boxes."
                " Leave out those options, or use a segmentation model."
            )
        for name in (*self.grain_size, *self.nodularity, *self.layer, *self.limits):
            if name not in classes:
                raise InputError(f"There is no class {name!r}. Choose from: {', '.join(classes)}.")
        grains = [name for name in classes if name in self.grain_size or task.are_grains(name)]
        unasked = ["graphite"] if task.has_outlines else []
        graphite = [n for n in classes if n in self.nodularity or class_key(n) in unasked]
        return replace(self, grain_size=grains, nodularity=graphite)

    def min_size_px(self, pixel_size: float | None) -> float | None:
        """The least diameter that is counted, if the user has set one."""
        if self.min_size is None:
            return None
        if in_pixels := re.fullmatch(r"\s*(\d+\.?\d*)\s*px\s*", str(self.min_size)):
            return float(in_pixels[1])
        size = 0 if self.min_size in (0, "0") else _micrometres(self.min_size)
        if size and not pixel_size:
            raise InputError(
                f"--min-size {self.min_size} needs a scale, and none is known. Give --pixel-size,"
                " or a size such as 5px."
            )
        return size / (pixel_size or 1)

    def asked_of(self, name: str) -> Asked:
        key, is_graphite = class_key(name), name in self.nodularity
        aspect = SPHEROIDISED_ASPECT if key.removesuffix("s") in _CARBIDES else None
        return Asked(
            self.rolling_direction,
            grain_size=name in self.grain_size,
            nodularity=is_graphite,
            pearlite_share=key == "pearlite" and bool(self.nodularity) and not is_graphite,
            layer=name in self.layer,
            spheroidised_aspect=self.spheroidised_aspect or aspect,
        )

    @property
    def scale_table(self) -> Path | None:
        return Path(str(self.pixel_size)) if names_a_table(self.pixel_size) else None

    def apply_to(self, fields: Sequence[Field]) -> None:
        for each in fields:
            each.bar_rows = self.data_bar
        if table := self.scale_table:
            give_scales(fields, table)
            if fields and not any(each.given_scale for each in fields):
                raise InputError(
                    f"{table}: no row names one of the images. Name them like {fields[0].file}."
                )
        elif self.pixel_size is not None:
            give_scales(fields, _micrometres(self.pixel_size))
        for each in fields:
            names = (each.name, each.file, each.specimen)
            if name := next(filter(self.pixel_sizes.__contains__, names), None):
                each.given_scale = Scale(_micrometres(self.pixel_sizes[name]), "the user")


def names_a_table(pixel_size: object) -> bool:
    return isinstance(pixel_size, os.PathLike) or str(pixel_size).lower().endswith(TABLE_SUFFIXES)


def _own(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        each.name: options[each.name] for each in dataclasses.fields(kind) if each.name in options
    }


def _micrometres(length: float | str | Path) -> float:
    return parse_length(str(length), unit="" if isinstance(length, str) else "um")
