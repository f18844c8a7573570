"""TIFF files, through tifffile: which pages are fields, and how to decode one."""

import struct
from typing import cast

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from mmmetallo.imaging.depth import to_uint8
from mmmetallo.imaging.stored import RefusedError, StoredField, row_bands


def field_pages(tiff: TiffFile) -> tuple[int, ...]:
    """The indices of the pages that are fields."""
    pages = [page.aspage() for page in tiff.pages]
    _check_no_page_is_missing(tiff)
    # Olympus puts an annotated rendering of the picture before the page that holds the data.
    pages = [page for page in pages if page.is_sis] or pages
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages
    sides = [max(page.imagelength, page.imagewidth) for page in pages]
    longest = max(sides)
    thumbnail = max(longest // 4, min(longest // 2, 256))  # many writers do not flag theirs
    return tuple(page.index for page, side in zip(pages, sides, strict=True) if side > thumbnail)


def _check_no_page_is_missing(tiff: TiffFile) -> None:
    """tifffile only logs it where the last page points to a further one that is cut off."""
    tiff.filehandle.seek(cast(int, tiff.pages.next_page_offset))
    (following,) = struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))
    if following:
        raise EOFError(f"it ends after page {len(tiff.pages)}, but has more")


def open_page(page: TiffPage) -> StoredField:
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
        return _cmyk_to_rgb(to_uint8(pixels[..., :4]))
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def _cmyk_to_rgb(inks: np.ndarray) -> np.ndarray:
    rgb = np.empty((*inks.shape[:2], 3), np.uint8)
    for band in row_bands(*inks.shape[:2]):
        light = 255 - inks[band].astype(np.float32)
        rgb[band] = np.rint(light[..., :3] * light[..., 3:] / 255)
    return rgb
