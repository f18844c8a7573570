"""One picture of a specimen: its name, its scale, and which of its pixels count."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.data_bar import data_bar_rows
from mmmetallo.imaging.reading import read_image, read_opaque
from mmmetallo.imaging.scale import Scale, read_scale
from mmmetallo.imaging.specimen import find_specimen

_AGREES_WITHIN = 0.02


class Picture(NamedTuple):
    frame: np.ndarray  # all that the file shows
    bar_rows: int
    valid: np.ndarray | None = None  # the pixels of `image` that count; None if all do
    opaque: np.ndarray | None = None  # those that are not transparent; None if all are, or unknown

    @property
    def image(self) -> np.ndarray:
        """The frame above its data bar."""
        return self.frame[: len(self.frame) - self.bar_rows]


@dataclass(eq=False)
class Field:
    """An image, or one page of a TIFF. Its pixels are read when they are asked for."""

    path: Path
    file: str  # the path below the folder that holds all fields, with / between folders
    page: int = 0
    pages: int = 1  # of its file
    specimen: str = ""
    given_scale: Scale | None = None  # by an option or a table, in place of the file's own
    bar_rows: int | None = None  # None until `read` has looked for a data bar
    unpack: Callable[[Path], bytes] | None = None  # gives the image, if it is inside a label file

    @property
    def name(self) -> str:
        return f"{self.file}#{self.page + 1}" if self.pages > 1 else self.file

    def read(self) -> Picture:
        frame = read_image(self._source(), self.page)
        if self.bar_rows is None:
            self.bar_rows = data_bar_rows(None if self.unpack else self.path, frame, self.page)
        return self.picture_of(frame)

    def read_specimen(self) -> Picture:
        """As `read`, but only the specimen is valid: no resin, empty corner or lettering."""
        picture = self.read()
        opaque = read_opaque(self._source(), self.page)
        opaque = None if opaque is None else opaque[: len(picture.image)]
        return picture._replace(valid=find_specimen(picture.image, opaque), opaque=opaque)

    def picture_of(self, frame: np.ndarray) -> Picture:
        rows = self.bar_rows or 0
        if not 0 <= rows < len(frame):
            raise InputError(
                f"{self.path}: a data bar of {rows} rows leaves none of its {len(frame)}."
                " Give fewer."
            )
        return Picture(frame, rows)

    def scale(self) -> Scale | None:
        return self.given_scale or self._own_scale()

    def um_per_px(self) -> float | None:
        return scale.um_per_px if (scale := self.scale()) else None

    def overrules_own_scale(self) -> bool:
        with suppress(InputError):  # metadata that cannot be used is why a scale is given
            if (given := self.given_scale) and (own := self._own_scale()):
                return not math.isclose(own.um_per_px, given.um_per_px, rel_tol=_AGREES_WITHIN)
        return False

    def _source(self) -> Path | bytes:
        return self.unpack(self.path) if self.unpack else self.path

    def _own_scale(self) -> Scale | None:
        return None if self.unpack else read_scale(self.path, self.page)
