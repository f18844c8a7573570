"""The pixel size that a microscope or ImageJ recorded."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from mmmetallo.errors import InputError
from mmmetallo.imaging.lengths import micrometres_in
from mmmetallo.imaging.reading import image_size, open_tiff_page
from mmmetallo.imaging.sem_notes import read_notes
from mmmetallo.imaging.stored import RefusedError

if TYPE_CHECKING:
    from tifffile import TiffPage

_PixelSize = tuple[float, float] | None  # width and height in micrometres
_SCREEN_PIXELS_UM = (25400 / 72, 25400 / 96)  # what programs write when they know no scale
_SQUARE_WITHIN = 0.01


@dataclass(frozen=True)
class Scale:
    um_per_px: float
    origin: str  # where the figure comes from, in words for the report


def read_scale(path: Path, field: int = 0) -> Scale | None:
    """The scale in or beside a file, or None. A scale that would mislead is an InputError."""
    # Editors come first: a scale set by hand overrules the instrument's.
    readers = {
        "ImageJ": _imagej,
        "OME": _ome,
        "Zeiss": _zeiss,
        "FEI": _fei,
        "Olympus SIS": _sis,
        "Gatan": _gatan,
    }
    with open_tiff_page(path, field) as page:
        for maker, reader in readers.items():
            if page is not None and (scale := _checked(reader(page), f"{maker} metadata")):
                return scale
    notes = read_notes(path, field)
    if notes is None or notes.pixel_size is None:
        return None
    try:
        if notes.width:
            _check_width(image_size(path, field)[1], notes.width)
        return _checked(notes.pixel_size, notes.origin)
    except RefusedError as error:
        raise InputError(f"{path}: {error}.") from error


def _checked(size: _PixelSize, origin: str) -> Scale | None:
    if size is None or not all(0 < side < math.inf for side in size):
        return None
    width, height = size
    if any(math.isclose(width, screen, rel_tol=1e-3) for screen in _SCREEN_PIXELS_UM):
        return None
    if not math.isclose(width, height, rel_tol=_SQUARE_WITHIN):
        raise RefusedError(
            f"its pixels are not square ({width:.4g} by {height:.4g} um), which would"
            " falsify sizes and shapes. Resample it to square pixels"
        )
    return Scale(width, origin)


def fei_metadata(page: "TiffPage") -> dict:
    return page.tags.valueof("FEI_HELIOS") or page.tags.valueof("FEI_SFEG") or {}


def _check_width(width: int, recorded: int) -> None:
    """Editors keep the instrument's tags, which do not tell a crop from a change of scale."""
    if recorded != width:
        raise RefusedError(
            f"it was recorded {recorded} px wide but is {width} px now, so its scale"
            " may be wrong. Use the original, or give the pixel size"
        )


def _zeiss(page: "TiffPage") -> _PixelSize:
    entries = page.tags.valueof("CZ_SEM") or {}
    header = entries.get("", ())
    if len(header) < 4:
        return None
    if "dp_image_store" in entries:  # such as "1024 * 768"
        _check_width(page.imagewidth, int(str(entries["dp_image_store"][1]).partition("*")[0]))
    size = header[3] * 1e6 * 1024 / page.imagewidth  # the header speaks of a 1024 px image
    return size, size


def _fei(page: "TiffPage") -> _PixelSize:
    sections = fei_metadata(page)
    scan = sections.get("Scan", {})
    if not scan.get("PixelWidth"):
        return None
    _check_width(page.imagewidth, sections.get("Image", {}).get("ResolutionX") or page.imagewidth)
    return scan["PixelWidth"] * 1e6, (scan.get("PixelHeight") or scan["PixelWidth"]) * 1e6


def _sis(page: "TiffPage") -> _PixelSize:
    entries = page.tags.valueof("OlympusSIS") or {}
    if entries.get("pixelsizex", 1) == 1:  # a metre: not calibrated
        return None
    return entries["pixelsizex"] * 1e6, entries["pixelsizey"] * 1e6


def _gatan(page: "TiffPage") -> _PixelSize:
    """Other programs use these private tags for other things, and diffraction has no length."""
    unit, width, height = (page.tags.valueof(code) for code in (65003, 65009, 65010))
    if isinstance(unit, bytes):
        unit = unit.rstrip(b"\0").decode("latin-1")
    factor = micrometres_in(unit) if isinstance(unit, str) else None
    if not factor or not isinstance(width, int | float):
        return None
    return width * factor, (height if isinstance(height, int | float) else width) * factor


def _imagej(page: "TiffPage") -> _PixelSize:
    entries = page.parent.imagej_metadata or {}
    x_unit = entries.get("unit", "")
    sides = []
    for unit, tag in ((x_unit, "XResolution"), (entries.get("yunit", x_unit), "YResolution")):
        factor = micrometres_in(str(unit).replace(r"\u00B5", "u").replace(r"\u00C5", "å"))
        pixels, units = page.tags.valueof(tag, (0, 1))
        if not (factor and pixels):
            return None
        sides.append(factor * units / pixels)
    return sides[0], sides[1]


def _ome(page: "TiffPage") -> _PixelSize:
    if not page.parent.ome_metadata:
        return None
    # A file may hold several images, each with its own scale and its own run of pages.
    starts = [
        (int(data.get("IFD", 0)), pixels)
        for pixels in ElementTree.fromstring(page.parent.ome_metadata).iterfind(".//{*}Pixels")
        for data in pixels.findall("{*}TiffData") or [pixels]
    ]
    begun = [start for start in starts if start[0] <= page.index]
    if not begun:
        return None
    pixels = max(begun, key=lambda start: start[0])[1]
    width, height = (
        float(pixels.get(key, 0)) * (micrometres_in(pixels.get(f"{key}Unit", "um")) or 0)
        for key in ("PhysicalSizeX", "PhysicalSizeY")
    )
    return width, height or width
