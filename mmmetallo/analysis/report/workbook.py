"""results.xlsx: the tables in one file, under titles that give their units."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.remarks import SPREADSHEET_ROWS, object_count
from mmmetallo.analysis.report.figures import QUANTITIES, Row
from mmmetallo.analysis.report.xlsx import Sheet, row_of, rows_of, write_xlsx
from mmmetallo.measure.particles import Table

_INTERVALS = {"_ci95": "95 % half-interval", "_low": "95 % low", "_high": "95 % high"}
_UNITS = {"area_px": "px²", "_px": "px", "_um": "µm", "_um2": "µm²"}
_POSITIONS = ("x", "y", "x1", "y1", "x2", "y2")
_NARROWEST, _WIDEST = 13, 70


def write_workbook(
    path: Path,
    summary: dict[str, Any],
    field_rows: Sequence[Row],
    objects: Callable[[], Iterator[Table]],
) -> None:
    """`objects` gives each field's rows of particles.csv."""
    about = {each["specimen"]: each["about"] for each in summary["specimens"]}
    specimens = [
        {"Specimen": row["specimen"], **about[row["specimen"]]} | _titled(row)
        for row in summary["results"]
    ]
    tables = {
        "Specimens": specimens,
        "Verdicts": list(_checks(summary)),
        "Fields": [_titled(row) for row in field_rows],
    }
    sheets = {name: _sheet(rows) for name, rows in tables.items() if rows}
    if count := object_count(field_rows):
        sheets["Particles"] = _particles(objects, count, summary["fields"])
    sheets["About"] = _sheet([{"Item": item, "Text": text} for item, text in _about(summary)])
    write_xlsx(path, sheets)


def _title(key: str) -> tuple[str, float]:
    """A column's title, and the factor that takes its values to the unit in that title."""
    ending = next((end for end in _INTERVALS if key.endswith(end)), "")
    if quantity := QUANTITIES.get(key.removesuffix(ending)):
        label = ", ".join(filter(None, (quantity.label, _INTERVALS.get(ending))))
        return f"{label} ({quantity.unit})" if quantity.unit else label, quantity.factor
    unit = next((unit for end, unit in _UNITS.items() if key.endswith(end)), "")
    label = (key.rpartition("_")[0] if unit else key).replace("_", " ").capitalize()
    unit = "px" if key in _POSITIONS else unit
    return f"{label} ({unit})" if unit else label, 1


def _titled(row: Row) -> Row:
    titled = {}
    for key, value in row.items():
        title, factor = _title(key)
        titled[title] = value if factor == 1 or value is None else value * factor
    return titled


def _sheet(rows: Sequence[Row]) -> Sheet:
    titles = list(dict.fromkeys(title for row in rows for title in row))
    cells = [[row.get(title) for title in titles] for row in rows]
    widths = [_width(column) for column in zip(*cells, strict=True)]
    return Sheet(titles, widths, map(row_of, cells))


def _width(cells: Sequence[Any]) -> int:
    longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
    return int(np.clip(longest + 2, _NARROWEST, _WIDEST))


def _particles(objects: Callable[[], Iterator[Table]], count: int, fields: Sequence[Row]) -> Sheet:
    if count > SPREADSHEET_ROWS:  # a part of them would pass for the whole
        text = f"The {count:,} particles are more than a sheet holds. All are in particles.csv."
        return _sheet([{"Note": text}])
    tables = objects()
    first = next(tables)
    has_scale = any(facts["pixel_size_um"] for facts in fields)
    keys = [key for key in first if has_scale or not key.endswith(("_um", "_um2"))]
    rows = (rows_of({key: table[key] for key in keys}) for table in chain([first], tables))
    widths = [_width([facts.get(key) for facts in fields]) for key in keys]
    return Sheet([_title(key)[0] for key in keys], widths, chain.from_iterable(rows))


def _checks(summary: dict[str, Any]) -> Iterator[Row]:
    numbers = {"min": "Least allowed", "max": "Most allowed", "value": "Value"}
    numbers |= {"low": "Judged from", "high": "Judged to"}
    for each in summary["verdicts"]:
        for check in each["checks"]:
            label, unit, factor, *_ = QUANTITIES[check["figure"]]
            yield (
                {"Specimen": each["specimen"], "Class": check["class"], "Figure": label}
                | {"Unit": unit}
                | {title: check[key] and check[key] * factor for key, title in numbers.items()}
                | {"Verdict": check["verdict"], "Reason": check["reason"]}
            )


def _about(summary: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield from ((_title(key)[0], text) for key, text in summary["heading"].items())
    yield "Model", summary["method"]["model"] or "None: the masks were supplied"
    yield "Software", f"mmmetallo {summary['versions']['mmmetallo']}"
    yield from (("Warning", text) for text in summary["warnings"])
    for state in ("corrected", "accepted"):
        yield from ((f"{state.capitalize()} by a person", image) for image in summary[state])
    for item, key in (("Left out", "left_out"), ("Failed", "failed")):
        yield from ((item, f"{each['image']}: {each['reason']}") for each in summary[key])
