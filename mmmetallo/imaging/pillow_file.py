"""PNG, JPEG, BMP, WebP and PNM files, through Pillow."""

import warnings
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImagePalette

from mmmetallo.imaging.stored import MAX_PIXELS, StoredField, row_bands, too_many_pixels

# Pillow's own limit, which it keeps for the whole process, would warn of a 100-megapixel mosaic.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


def open_picture(file: BinaryIO) -> StoredField:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            picture = Image.open(file, formats=["PNG", "JPEG", "BMP", "PPM", "WEBP"])
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    # The PNG class's own `getexif` would decode the whole image.
    orientation = Image.Image.getexif(picture).get(ExifTags.Base.Orientation, 1)
    palette = None
    if picture.mode == "P" and picture.palette:
        palette = _colours(picture.palette)
    return StoredField(
        picture.height,
        picture.width,
        orientation,
        decode=lambda: _decode(picture, file),
        palette=palette,
        bits=1 if picture.mode == "1" else 8,
        decode_alpha=(lambda: _decode_alpha(picture)) if picture.has_transparency_data else None,
    )


def _colours(palette: ImagePalette.ImagePalette) -> np.ndarray:
    """The palette as (N, 3), by way of a dummy so that no pixels are decoded for it."""
    dummy = Image.new("P", (1, 1))
    dummy.putpalette(palette.palette, palette.rawmode or "RGB")
    return np.array(dummy.getpalette(), np.uint8).reshape(-1, 3)


def _decode(picture: ImageFile.ImageFile, file: BinaryIO) -> np.ndarray:
    if picture.format == "PNG" and picture.tile[0][3] in ("RGB;16B", "RGBA;16B", "LA;16B"):
        import imagecodecs  # Pillow would keep only the high byte of these

        file.seek(0)
        return imagecodecs.png_decode(file.read())

    def rows(band: slice) -> np.ndarray:
        strip = picture.crop((0, band.start, picture.width, band.stop))
        return np.asarray(strip.convert("RGB") if strip.mode == "CMYK" else strip)

    first = rows(slice(0, 1))
    pixels = np.empty((picture.height, *first.shape[1:]), first.dtype.newbyteorder("="))
    for band in row_bands(picture.height, picture.width):
        pixels[band] = rows(band)
    return pixels


def _decode_alpha(picture: ImageFile.ImageFile) -> np.ndarray:
    alpha = np.empty((picture.height, picture.width), np.uint8)
    for band in row_bands(*alpha.shape):
        strip = picture.crop((0, band.start, picture.width, band.stop))
        alpha[band] = np.asarray(strip.convert("RGBA").getchannel("A"))
    return alpha
