"""CSV files that a spreadsheet opens as they are."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from mmmetallo.measure.particles import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ROWS_AT_ONCE = 10_000


def open_table(path: Path) -> TextIO:
    # Without the byte order mark, Excel garbles names that are not ASCII.
    return path.open("w", encoding="utf-8-sig", newline="")


def write_rows(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """Write every column that any of the rows has."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    with open_table(path) as file:
        lines = ([_cell(row.get(name)) for name in names] for row in rows)
        csv.writer(file).writerows([names, *lines])


def write_columns(file: TextIO, table: Table, header: bool) -> None:
    """Append the rows of a table of columns."""
    writer = csv.writer(file)
    if header:
        writer.writerow(table)
    for start in range(0, len(table["class"]), _ROWS_AT_ONCE):
        cells = [_cells(column[start : start + _ROWS_AT_ONCE]) for column in table.values()]
        writer.writerows(zip(*cells, strict=True))


def _cells(column: np.ndarray) -> list:
    return column.tolist() if column.dtype.kind in "biu" else list(map(_cell, column.tolist()))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.8g}" if value == value else ""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"  # a spreadsheet would run it
    return value
