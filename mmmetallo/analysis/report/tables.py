"""CSV files that a spreadsheet opens as they are."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from mmmetallo.measure.particles import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = "%.8g"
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
    """Append a table of columns, with one format a row: `csv.writer` is too slow for millions."""
    if header:
        csv.writer(file).writerow(table)
    formats, columns = [], []
    for column in table.values():
        if column.dtype.kind == "f" and np.isnan(column).all():  # a unit that the field lacks
            formats.append("")
            continue
        if column.dtype == object:
            quoted = {text: '"' + _cell(text).replace('"', '""') + '"' for text in set(column)}
            column = np.array([quoted[text] for text in column], object)
        formats.append(_NUMBER if column.dtype.kind == "f" else "%s")
        columns.append(column)
    file.writelines(formatted_rows(",".join(formats) + "\r\n", columns))


def formatted_rows(line: str, columns: Sequence[np.ndarray]) -> Iterator[str]:
    """Each row put into the % format `line`, in batches that bound the memory."""
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        cells = (column[start : start + _ROWS_AT_ONCE].tolist() for column in columns)
        yield "".join([line % row for row in zip(*cells, strict=True)])


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return _NUMBER % value
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"  # a spreadsheet would run it
    return value
