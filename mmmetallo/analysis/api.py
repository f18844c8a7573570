"""The analysis as a Python function."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.method_file import settle_options
from mmmetallo.analysis.run import run_analysis
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import ModelSource
from mmmetallo.measure.particles import Table, join_tables


@dataclass(frozen=True)
class Results:
    """The CSV files as tables of columns, with NaN for an empty cell, and `summary.json`."""

    fields: Table
    particles: Table
    specimens: Table
    summary: dict[str, Any]


def analyze(
    images: str | os.PathLike | Iterable[str | os.PathLike],
    out: str | os.PathLike | None = None,
    *,
    method: str | os.PathLike | None = None,
    **options: Any,
) -> Results:
    """Do what `mmmetallo analyze` does, and return its tables. With no `out`, no file is kept.

    `options` are the keys of a method file, and overrule the file `method`: `model`, `pixel_size`
    (micrometres, "39 nm" or a table's path), `min_size`, `limits` and so on. An unreadable image
    does not stop the rest: see `summary["failed"]` and `["warnings"]`.
    """
    options = settle_options([Path(method)] if method else [], options)
    inputs = [images] if isinstance(images, str | os.PathLike) else images
    objects: list[Table] = []
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run_analysis(
            [Path(path) for path in inputs],
            Path(scratch if out is None else out),
            ModelSource.of(options),
            Settings.of(options),
            collect=objects.append,
        )
    return Results(
        fields=_columns(outcome.field_rows),
        particles=join_tables(objects) if objects else {},
        specimens=_columns(outcome.summary["results"]),
        summary=outcome.summary,
    )


def _columns(rows: list[dict[str, Any]]) -> Table:
    table = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        cells = [row.get(name) for row in rows]
        table[name] = np.array([np.nan if cell is None else cell for cell in cells])
    return table
