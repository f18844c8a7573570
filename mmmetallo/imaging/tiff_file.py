"""TIFF files, through tifffile: which pages are fields, and how to decode one."""

import math
import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import cast

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from mmmetallo.imaging.depth import to_uint8
from mmmetallo.imaging.stored import RefusedError, StoredField, row_bands

Fields = tuple[tuple[int, ...], ...]  # the indices of each field's pages, one a channel

# Those that ImageJ gives to channels: red, green, blue, grey, cyan, magenta and yellow.
_CHANNEL_COLOURS = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0))


def field_pages(tiff: TiffFile) -> Fields:
    """The pages of each field: no thumbnails or masks, and the channels of a picture together."""
    pages = [page.aspage() for page in tiff.pages]
    _check_no_page_is_missing(tiff)
    # Olympus puts an annotated rendering of the picture before the page that holds the data.
    pages = [page for page in pages if page.is_sis] or pages
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages
    sides = [max(page.imagelength, page.imagewidth) for page in pages]
    longest = max(sides)
    thumbnail = max(longest // 4, min(longest // 2, 256))  # many writers do not flag theirs
    full = [page.index for page, side in zip(pages, sides, strict=True) if side > thumbnail]
    together = {index: tuple(group) for group in _channel_groups(tiff) for index in group}
    return tuple(dict.fromkeys(together.get(index, (index,)) for index in full))


def _channel_groups(tiff: TiffFile) -> Iterator[list[int]]:
    """The pages that ImageJ or OME show as one picture."""
    if len(tiff.pages) < 2 or not (tiff.is_imagej or tiff.is_ome):
        return
    is_composite = "LUTs" in (tiff.imagej_metadata or {})
    is_composite |= bool(re.search(r"<(\w+:)?Channel [^>]*(Name|Color)=", tiff.ome_metadata or ""))
    # Unless told otherwise, tifffile calls any stack a composite of channels. So its files need
    # colours or names, as above, or three pages, which pass for RGB.
    is_composite |= not tiff.pages.first.software.startswith("tifffile")
    for series in tiff.series:
        sizes = dict(zip(series.axes, series.shape, strict=True))
        channels = sizes.get("C", 1)
        if "S" in sizes or channels == 1 or not (is_composite or channels == 3):
            continue
        indices = [page.index for page in series.pages if page is not None and page.parent is tiff]
        if len(indices) == math.prod(series.shape[:-2]):
            grid = np.moveaxis(np.reshape(indices, series.shape[:-2]), series.axes.index("C"), -1)
            yield from grid.reshape(-1, channels).tolist()


def _check_no_page_is_missing(tiff: TiffFile) -> None:
    """tifffile only logs it where the last page points to a further one that is cut off."""
    tiff.filehandle.seek(cast(int, tiff.pages.next_page_offset))
    (following,) = struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))
    if following:
        raise EOFError(f"it ends after page {len(tiff.pages)}, but has more")


def open_channels(pages: Sequence[TiffPage]) -> StoredField:
    """One page as it is, or several in the colours of their channels."""
    first = _open_page(pages[0])
    if len(pages) == 1:
        return first
    return replace(first, decode=lambda: _blend(pages), palette=None, min_is_white=False)


def _blend(pages: Sequence[TiffPage]) -> np.ndarray:
    tables = np.array((pages[0].parent.imagej_metadata or {}).get("LUTs", []))
    chosen = [tuple(table[:, -1] > 127) for table in tables] if tables.ndim == 3 else []
    colours = chosen if len(set(chosen)) == len(pages) else _CHANNEL_COLOURS
    rgb = np.zeros((*pages[0].shape, 3), pages[0].dtype)
    for page, colour in zip(pages, cycle(colours)):
        values = _decode(page)
        for primary in np.flatnonzero(colour):
            np.maximum(rgb[..., primary], values, out=rgb[..., primary])
    return rgb


def _open_page(page: TiffPage) -> StoredField:
    known = {PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE}
    known.add(PHOTOMETRIC.SEPARATED)
    if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        known.add(PHOTOMETRIC.YCBCR)  # the JPEG decoder turns it into RGB
    if page.photometric not in known or page.samplesperpixel > 5 or page.imagedepth > 1:
        raise RefusedError("its pixels are not grey, palette, RGB or CMYK. Save it as grey or RGB")
    palette = None
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        colours = page.colormap.T  # 16-bit by the standard, 8-bit from some writers
        palette = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    return StoredField(
        page.imagelength,
        page.imagewidth,
        int(page.tags.valueof("Orientation", 1)),
        decode=lambda: _decode(page),
        palette=palette,
        bits=page.bitspersample,
        min_is_white=page.photometric == PHOTOMETRIC.MINISWHITE,
        decode_alpha=(lambda: _decode_alpha(page)) if _has_alpha(page) else None,
    )


def _has_alpha(page: TiffPage) -> bool:
    return page.extrasamples[:1] in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))


def _decode_alpha(page: TiffPage) -> np.ndarray:
    return _samples(page)[..., -len(page.extrasamples)]


def _samples(page: TiffPage) -> np.ndarray:
    """(H, W, C), however the file orders them."""
    end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False)))
    if page.compression != COMPRESSION.NONE and end > page.parent.filehandle.size:
        raise EOFError("it ends within the pixel data")  # some codecs would fill in the rest
    planes, _, height, width, samples = page.shaped
    pixels = page.asarray().reshape(planes, height, width, samples)
    return np.moveaxis(pixels[..., 0], 0, -1) if planes > 1 else pixels[0]


def _decode(page: TiffPage) -> np.ndarray:
    pixels = _samples(page)
    if page.photometric == PHOTOMETRIC.SEPARATED:
        return _cmyk_to_rgb(pixels[..., :4])
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def _cmyk_to_rgb(inks: np.ndarray) -> np.ndarray:
    # Inks always span their whole type: little ink is a pale picture, not a sensor of fewer bits.
    inks = (inks >> 8).astype(np.uint8) if inks.dtype == np.uint16 else to_uint8(inks)
    rgb = np.empty((*inks.shape[:2], 3), np.uint8)
    for band in row_bands(*inks.shape[:2]):
        light = 255 - inks[band].astype(np.float32)
        rgb[band] = np.rint(light[..., :3] * light[..., 3:] / 255)
    return rgb
