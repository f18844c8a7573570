"""Sheets of typed cells in an Excel file.

Rows are formatted whole, as in the CSV files: a library that makes an object of each cell would
take longer over the particles than it took to find them.
"""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mmmetallo.analysis.report.tables import formatted_rows
from mmmetallo.measure.particles import Table

_OFFICE = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"'
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLES = (  # 0 is plain, and 1 a heading
    f"<styleSheet {_MAIN}><fonts>"
    '<font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/>"
    '<xf fontId="1" applyFont="1" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>'
    '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_TEXT = 32_767
_NUMBER = "<c><v>%.8g</v></c>"


class Sheet(NamedTuple):
    titles: Sequence[str]
    widths: Sequence[int]  # in characters
    rows: Iterable[str]  # from `row_of` or `rows_of`


def write_xlsx(path: Path, sheets: Mapping[str, Sheet]) -> None:
    """The same sheets give the same bytes: the archive holds no time."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, texts in _parts(sheets).items():
            with archive.open(name, "w") as part:
                part.write(b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n')
                for text in texts:
                    part.write(text.encode())


def row_of(cells: Iterable[Any]) -> str:
    return f"<row>{''.join(map(_cell, cells))}</row>"


def rows_of(table: Table) -> Iterator[str]:
    formats, columns = [], []
    for column in table.values():
        if column.dtype == object:
            cells = {text: _cell(text) for text in set(column)}
            form, column = "%s", np.array([cells[text] for text in column], object)
        elif not np.isfinite(column).all():
            form, column = "%s", np.array([_cell(value) for value in column.tolist()], object)
        else:
            form = '<c t="b"><v>%d</v></c>' if column.dtype == bool else _NUMBER
        formats.append(form)
        columns.append(column)
    return formatted_rows(f"<row>{''.join(formats)}</row>", columns)


def _cell(value: Any, style: int = 0) -> str:
    """Text is stored as text, which a spreadsheet never takes for a formula, number or date."""
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float):
        return f"<c><v>{value:.15g}</v></c>" if math.isfinite(value) else "<c/>"
    if not value:
        return "<c/>"
    text = escape(_NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", value[:_LONGEST_TEXT]))
    return f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _parts(sheets: Mapping[str, Sheet]) -> dict[str, Iterable[str]]:
    files = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(sheets) + 1)}
    kinds = files | {"styles.xml": "styles"}
    types = [
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in (kinds | {"workbook.xml": "sheet.main"}).items()
    ]
    names = [
        f'<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(sheets, 1)
    ]
    return {
        "[Content_Types].xml": [
            f'<Types xmlns="{_OFFICE}/package/2006/content-types"><Default Extension="rels"'
            ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
            *types,
            "</Types>",
        ],
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relations(kinds),
        "xl/workbook.xml": [
            f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>',
            f"<sheets>{''.join(names)}</sheets></workbook>",
        ],
        "xl/styles.xml": [_STYLES],
        **{f"xl/{f}": _worksheet(sheet) for f, sheet in zip(files, sheets.values(), strict=True)},
    }


def _relations(kinds: Mapping[str, str]) -> Iterator[str]:
    yield f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
    for number, (target, kind) in enumerate(kinds.items(), 1):
        yield f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
    yield "</Relationships>"


def _worksheet(sheet: Sheet) -> Iterator[str]:
    yield f"<worksheet {_MAIN}>{_FROZEN_HEADER}<cols>"
    for number, width in enumerate(sheet.widths, 1):
        yield f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
    yield f"</cols><sheetData><row>{''.join(_cell(title, 1) for title in sheet.titles)}</row>"
    yield from sheet.rows
    yield "</sheetData></worksheet>"
