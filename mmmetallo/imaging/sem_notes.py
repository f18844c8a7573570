"""What Tescan, JEOL, Hitachi and Phenom microscopes note as text, in an image or beside it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mmmetallo.errors import InputError
from mmmetallo.imaging.lengths import parse_length
from mmmetallo.imaging.reading import open_tiff_page

_TAGS = (50431, 34683)  # the TIFF tags of Tescan and Phenom
_MOST_BYTES = 2**18  # of a file, at either end


class Notes(NamedTuple):
    origin: str
    pixel_size: tuple[float, float] | None  # width and height in micrometres
    width: int | None = None  # of the image as it was recorded
    picture_rows: int | None = None
    bar_rows: int | None = None


def read_notes(path: Path, field: int = 0) -> Notes | None:
    path = Path(path)
    for source, content in _sources(path, field):
        # Only plain keys and numbers matter, which survive any code page, and UTF-16 without zeros.
        text = content.replace(b"\0", b"").decode(errors="replace")
        try:
            for reader in (_tescan, _jeol, _hitachi, _phenom):
                if notes := reader(text):
                    where = "metadata" if source == path else f"{source.suffix.lower()} file"
                    return notes._replace(origin=f"{notes.origin} {where}")
        except InputError as error:
            raise InputError(f"{source}: {error} Or give the pixel size.") from None
    return None


def _sources(path: Path, field: int) -> Iterator[tuple[Path, bytes]]:
    with open_tiff_page(path, field) as page:
        tags = [] if page is None else [page.tags.valueof(code) for code in _TAGS]
    for tag in tags:
        if isinstance(tag, str | bytes):
            yield path, tag.encode() if isinstance(tag, str) else tag
    if path.suffix.lower() in (".jpg", ".jpeg") and b"<FeiImage" in (ends := _ends_of(path)):
        yield path, ends
    for ending in (f"-{path.suffix[1:].lower()}.hdr", ".hdr", ".txt", ".TXT"):
        if (beside := path.with_name(path.stem + ending)).is_file():
            yield beside, _ends_of(beside)


def _ends_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            start = file.read(_MOST_BYTES)
            file.seek(max(len(start), path.stat().st_size - _MOST_BYTES))
            return start + file.read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check its permissions.") from error


def _entry(text: str, key: str, separator: str = "=") -> str:
    found = re.search(rf"(?<![A-Za-z]){key}[^\S\r\n]*{separator}([^\r\n]*)", text, re.IGNORECASE)
    return found[1].strip() if found else ""


def _whole_numbers(text: str) -> Iterator[int]:
    return map(int, re.findall(r"\d{1,9}", text))


def _pixel_size(width: str, height: str, unit: str) -> tuple[float, float] | None:
    if re.fullmatch(r"[0.,]*(e[-+\d]*)?", width):  # not calibrated
        return None
    return parse_length(width, unit), parse_length(height or width, unit)


def _tescan(text: str) -> Notes | None:
    width, strip = _entry(text, "PixelSizeX"), _entry(text, "ImageStripSize")
    if not width or not (strip or "[MAIN]" in text.upper() or _entry(text, "Device")):
        return None
    size = _pixel_size(width, _entry(text, "PixelSizeY"), "m")
    return Notes("Tescan", size, bar_rows=next(_whole_numbers(strip), None))


def _jeol(text: str) -> Notes | None:
    keys = ("SM_MICRON_BAR", "SM_MICRON_MARKER", "CM_FULL_SIZE")
    pixels, marker, frame = (_entry(text, key, separator=r"[ \t]") for key in keys)
    count = next(_whole_numbers(pixels), 0)
    if not (count and marker):
        return None
    size = parse_length(re.sub("\ufffd+", "u", marker)) / count  # a micro sign that is not UTF-8
    sides = _whole_numbers(frame)
    return Notes("JEOL", (size, size), next(sides, None), picture_rows=next(sides, None))


def _hitachi(text: str) -> Notes | None:
    if "[semimagefile]" not in text.lower():
        return None
    size = _pixel_size(_entry(text, "PixelSize"), "", "nm")
    return Notes("Hitachi", size, next(_whole_numbers(_entry(text, "DataSize")), None))


def _phenom(text: str) -> Notes | None:
    sides = dict.fromkeys(("Width", "Height"), "")
    for side, unit, number in re.findall(r'<pixel(Width|Height) unit="([^"]*)">([^<]*)<', text):
        sides[side] = f"{number} {unit}" if re.search("[1-9]", number.lower().split("e")[0]) else ""
    if "<FeiImage" not in text or not sides["Width"]:
        return None
    rows = next(_whole_numbers(_entry(text, "<databarHeight", ">").split("<")[0]), None)
    return Notes("Phenom", _pixel_size(sides["Width"], sides["Height"], ""), bar_rows=rows)
