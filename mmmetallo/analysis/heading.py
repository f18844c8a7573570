"""Who made a report, and what its specimens are."""

import base64
import csv
import datetime
import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from mmmetallo.errors import InputError
from mmmetallo.files import caseless
from mmmetallo.labels.formats.text_files import read_text

_NAME_TITLES = ("specimen", "sample", "folder")
_PAPERS = ("a4", "letter")
_LOGO_PX = (900, 300)


@dataclass(frozen=True)
class Heading:
    title: str | None = None
    laboratory: str | None = None
    logo: str | Path | None = None
    report_number: str | None = None
    operator: str | None = None
    signatures: Sequence[str] | None = None  # what stands under each line to sign
    paper: str | None = None  # None leaves it to the printer
    specimens: str | Path | None = None  # a spreadsheet with a row for each

    def __post_init__(self) -> None:
        if self.paper and self.paper.lower() not in _PAPERS:
            raise InputError(f"`paper` is A4 or Letter, not {self.paper!r}.")

    @property
    def files(self) -> list[Path]:
        return [Path(file) for file in (self.logo, self.specimens) if file]

    @property
    def facts(self) -> dict[str, str]:
        names = ("title", "laboratory", "report_number", "operator")
        return {name: str(getattr(self, name)) for name in names if getattr(self, name)}

    def logo_address(self) -> str | None:
        """A small PNG in a data address, so that the page needs no other file."""
        if not self.logo:
            return None
        from PIL import Image

        png = io.BytesIO()
        try:
            with Image.open(self.logo, formats=["PNG", "JPEG", "GIF", "BMP", "TIFF"]) as logo:
                logo.thumbnail(_LOGO_PX)
                logo.convert("RGBA").save(png, "PNG")
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            cause = getattr(error, "strerror", None) or "it is no picture that can be read"
            raise InputError(f"{self.logo}: {cause}. Name a PNG or JPEG as `logo`.") from None
        return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"

    def about(self, specimens: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Each specimen's cells in the spreadsheet. Its row names its folder, or that path."""
        if not self.specimens:
            return {}
        rows = _read_specimens(Path(self.specimens))
        folders = [caseless(PurePosixPath(name).name) for name in specimens]
        found = {}
        for name, folder in zip(specimens, folders, strict=True):
            row = rows.get(caseless(name), rows.get(folder) if folders.count(folder) == 1 else None)
            if row is not None:
                found[name] = row
        if specimens and not found:
            raise InputError(
                f"{self.specimens}: no row names one of the specimens."
                f" Name them as their folders are called, like {specimens[0]}."
            )
        return found


def _read_specimens(path: Path) -> dict[str, dict[str, Any]]:
    lines = iter(_workbook_rows(path) if path.suffix.lower() == ".xlsx" else _csv_rows(path))
    for line in lines:  # a title may stand above the header
        titles = [str(cell) for cell in line]
        if key := next((title for title in titles if title.lower() in _NAME_TITLES), None):
            break
    else:
        raise InputError(f"{path}: found no header row. Title the column of names `specimen`.")
    if twice := [title for title in titles if title and titles.count(title) > 1]:
        raise InputError(f"{path}: two columns are titled {twice[0]!r}. Rename one.")
    rows: dict[str, dict[str, Any]] = {}
    for line in lines:
        cells = dict.fromkeys(titles, "") | dict(zip(titles, line, strict=False))
        name = str(cells.pop(key)).replace("\\", "/")
        cells.pop("", None)
        if name and rows.setdefault(caseless(name), cells) != cells:
            raise InputError(f"{path}: {name} has two rows that differ. Keep one.")
    return rows


def _csv_rows(path: Path) -> list[list[Any]]:
    text = read_text(path)
    header = next((line for line in text.lower().splitlines() if _has_names(line)), "")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=header.count))
    try:
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise InputError(f"{path}, line {rows.line_num}: {error}. Save it as CSV.") from None


def _has_names(line: str) -> bool:
    cells = line.replace(";", ",").replace("\t", ",").split(",")
    return any(cell.strip(' "') in _NAME_TITLES for cell in cells)


def _workbook_rows(path: Path) -> list[list[Any]]:
    from openpyxl import load_workbook

    try:
        sheet = load_workbook(io.BytesIO(path.read_bytes()), data_only=True).worksheets[0]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"{path}: it is no Excel workbook. Save it as .xlsx or CSV.") from None
    return [[_as_shown(cell.value, cell.number_format) for cell in row] for row in sheet.rows]


def _as_shown(value: Any, number_format: str) -> Any:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, int | float) and "%" in number_format:
        return f"{100 * value:g} %"
    if isinstance(value, int) and len(number_format) > 1 and not number_format.strip("0"):
        return str(value).zfill(len(number_format))  # such as heat 0042
    return value if isinstance(value, int | float) else "" if value is None else str(value).strip()
