"""Giving fields a pixel size: one for all, or each its row of a table."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from mmmetallo.errors import InputError
from mmmetallo.files import caseless
from mmmetallo.imaging.field import Field
from mmmetallo.imaging.finding import IMAGE_SUFFIXES
from mmmetallo.imaging.scale import Scale
from mmmetallo.imaging.scale_table import read_scale_table


def give_scales(fields: Sequence[Field], size: float | Path) -> None:
    """`size` is in micrometres, or a table. A field without a row keeps its own scale."""
    if isinstance(size, Path):
        for field, own in _match_rows(size, fields):
            field.given_scale = Scale(own, f"table {size.name}")
    else:
        for field in fields:
            field.given_scale = Scale(size, "the user")


def _match_rows(path: Path, fields: Sequence[Field]) -> list[tuple[Field, float]]:
    """A row names its field as the results do, or by the end of its path, whatever the suffix."""
    table = read_scale_table(path)
    loose: dict[tuple[str, ...], dict[str, float]] = {}
    own_rows = {field: _own_row(field, table) for field in fields}
    for row in table.keys() - set(own_rows.values()):
        loose.setdefault(_loose_parts(row), {})[row] = table[row]

    matched = []
    claimed: dict[tuple[str, ...], str] = {}
    for field in fields:
        if own := own_rows[field]:
            matched.append((field, table[own]))
            continue
        parts = _loose_parts(field.file if field.unpack else field.path.as_posix())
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
        matched.append((field, next(iter(rows.values()))))
    return matched


def _own_row(field: Field, table: dict[str, float]) -> str | None:
    names = (unicodedata.normalize("NFC", name) for name in (field.name, field.file))
    return next((name for name in names if name in table), None)


def _loose_parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(caseless(name))
    return (path.with_suffix("") if path.suffix in IMAGE_SUFFIXES else path).parts
