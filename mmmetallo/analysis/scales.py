"""Each field's pixel size: from the option, else from the table, else from its file."""

import math
import os
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mmmetallo.analysis.fields import Field
from mmmetallo.errors import InputError
from mmmetallo.files import fold
from mmmetallo.imaging import IMAGE_SUFFIXES, Scale, parse_length, read_scale, read_scale_table
from mmmetallo.imaging.scale_table import TABLE_SUFFIXES

_AGREES_WITHIN = 0.02


class Scales:
    def __init__(self, pixel_size: float | str | Path | None, fields: Sequence[Field]) -> None:
        self.table: Path | None = None
        self._given: dict[str, Scale] = {}
        if pixel_size is None:
            return
        text = str(pixel_size)
        if isinstance(pixel_size, os.PathLike) or text.lower().endswith(TABLE_SUFFIXES):
            self.table = Path(text)
            sizes = _match_table(self.table, fields)
            self._given = {name: Scale(size, f"table {self.table.name}") for name, size in sizes}
        else:
            size = parse_length(text, unit="" if isinstance(pixel_size, str) else "um")
            self._given = {field.name: Scale(size, "the user") for field in fields}

    def of(self, field: Field) -> tuple[Scale | None, bool]:
        """The scale, and whether it overrules a different one in the file."""
        if (given := self._given.get(field.name)) is None:
            return read_scale(field.path, field.page), False
        with suppress(InputError):  # metadata that cannot be used is why a scale is given
            if own := read_scale(field.path, field.page):
                agrees = math.isclose(own.um_per_px, given.um_per_px, rel_tol=_AGREES_WITHIN)
                return given, not agrees
        return given, False


def _match_table(path: Path, fields: Sequence[Field]) -> list[tuple[str, float]]:
    """A row names its field as the results do, or by the end of its path, whatever the suffix."""
    table = read_scale_table(path)
    loose: dict[tuple[str, ...], dict[str, float]] = {}
    own_rows = {field.name: _own_row(field, table) for field in fields}
    for row in table.keys() - set(own_rows.values()):
        loose.setdefault(_loose_parts(row), {})[row] = table[row]

    matched = []
    claimed: dict[tuple[str, ...], str] = {}
    for field in fields:
        if own := own_rows[field.name]:
            matched.append((field.name, table[own]))
            continue
        parts = _loose_parts(field.path.as_posix())
        ending = next((parts[i:] for i in range(len(parts)) if parts[i:] in loose), None)
        if ending is None:
            continue
        rows = loose[ending]
        if claimed.setdefault(ending, field.file) != field.file or len(set(rows.values())) > 1:
            rivals = " or ".join(dict.fromkeys([claimed[ending], field.file]))
            raise InputError(
                f"{path}: it is unclear which pixel size {' and '.join(sorted(rows))} give to"
                f" {rivals}. Name each image in full, such as {field.file}."
            )
        matched.append((field.name, next(iter(rows.values()))))
    if fields and not matched:
        raise InputError(
            f"{path}: no row names one of the images. Name them like {fields[0].file}."
        )
    return matched


def _own_row(field: Field, table: dict[str, float]) -> str | None:
    names = (unicodedata.normalize("NFC", name) for name in (field.name, field.file))
    return next((name for name in names if name in table), None)


def _loose_parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(fold(name))
    return (path.with_suffix("") if path.suffix in IMAGE_SUFFIXES else path).parts
