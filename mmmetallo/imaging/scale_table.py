"""A table of pixel sizes, a row an image, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mmmetallo.errors import InputError
from mmmetallo.files import write_text
from mmmetallo.imaging.lengths import micrometres_in, parse_length, plain_text

SCALE_TABLE = "pixel_size.csv"  # the name by which a folder's table is found
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_TABLE_BYTES = 32 * 2**20
_NAME_TITLES = (
    "image",
    "image name",
    "image file",
    "filename",
    "file name",
    "file",
    "path",
    "name",
)
_SIZE_TITLE = re.compile(r"(?:pixel ?size|px size|scale) ?(?:in )?(\w*)(?: (?:per )?(?:px|pixel))?")
_RATE_TITLE = re.compile(r"(\w+) (?:per )?(?:px|pixel)")
_NO_VALUE = re.compile(
    r"[-\u2010-\u2015\u2212?.]*|[#<]?n[./]? ?[ad][.>]?|nan|none|null|nil|unknown|missing|tbd"
    r"|no scale|not (?:known|available|calibrated)|uncalibrated"
)


class _Columns(NamedTuple):
    name: int
    size: int
    size_unit: str  # from the title, or empty
    units: int | None
    total: int


def read_scale_table(path: Path) -> dict[str, float]:
    """Micrometres a pixel by image name, with / between folders. Rows with no size are left out.

    The table needs a column `image` and one such as `um_per_px` or `Pixel size (nm)`.
    """
    text = _read_text(Path(path))
    for delimiter in ",;\t|":
        rows = _rows(path, text, delimiter)
        for _, row in rows:  # a title or notes may stand above the header
            if columns := _find_columns(path, row):
                return _read_sizes(path, rows, columns, decimal_comma=delimiter == ";")
    raise InputError(f"{path}: found no header row. Title two columns image and um_per_px.")


def write_scale_table(folder: Path, sizes: dict[str, float | None]) -> None:
    """Keep the scales, if any is known, of images that were saved without their metadata."""
    if any(sizes.values()):
        table = io.StringIO()
        # The leading ./ keeps a spreadsheet from taking a name such as =cmd() for a formula.
        rows = [(f"./{name}", f"{size:.7g}" if size else "") for name, size in sizes.items()]
        csv.writer(table).writerows([("image", "um_per_px"), *rows])
        write_text(folder / SCALE_TABLE, table.getvalue(), "utf-8-sig")


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_TABLE_BYTES >> 20} MiB. Shorten it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f'{path}: not UTF-8 text. Save it as "CSV UTF-8".') from error


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Save it as CSV.") from error


def _find_columns(path: Path, row: list[str]) -> _Columns | None:
    titles = [" ".join(re.findall(r"[^\W_]+", plain_text(cell))) for cell in row]
    name = next((titles.index(title) for title in _NAME_TITLES if title in titles), None)
    sizes = [
        (index, match[1])
        for index, title in enumerate(titles)
        if (match := _SIZE_TITLE.fullmatch(title) or _RATE_TITLE.fullmatch(title))
        and (not match[1] or micrometres_in(match[1]))
    ]
    sizes = [size for size in sizes if size[1]] or sizes
    if name is None or not sizes:
        return None
    if len(sizes) > 1:
        rivals = " and ".join(repr(row[index]) for index, _ in sizes)
        raise InputError(f"{path}: both {rivals} may be the pixel size. Keep one of these columns.")
    units = next((titles.index(title) for title in ("unit", "units") if title in titles), None)
    return _Columns(name, *sizes[0], units, len(row))


def _read_sizes(
    path: Path, rows: Iterator[tuple[int, list[str]]], columns: _Columns, decimal_comma: bool
) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for line, row in rows:
        row += [""] * (columns.total - len(row))
        name = unicodedata.normalize("NFC", row[columns.name]).replace("\\", "/").removeprefix("./")
        text = row[columns.size].replace(",", ".") if decimal_comma else row[columns.size]
        is_header = _find_columns(path, row) == columns  # joined tables repeat it
        if is_header or _NO_VALUE.fullmatch(plain_text(text)):
            continue
        try:
            if any(row[columns.total :]):
                raise InputError("more cells than the header has. Write decimals with a point.")
            if not name:
                raise InputError("a pixel size with no image. Name the image, or delete the row.")
            unit = columns.size_unit or ("" if columns.units is None else row[columns.units])
            size = parse_length(text, unit)
            if sizes.setdefault(name, size) != size:
                raise InputError(f"{name} has another pixel size further up. Keep one of the rows.")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not sizes:
        raise InputError(f"{path}: no pixel sizes below the header. Add a row for each image.")
    return sizes
