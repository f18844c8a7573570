"""The one decoder for training and analysis, and the matching writer.

An image is uint8, (H, W) if grey or (H, W, 3) RGB. A source is a path or a file's bytes.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import cv2
import numpy as np
from PIL import UnidentifiedImageError

from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path
from mmmetallo.imaging.depth import to_uint8
from mmmetallo.imaging.pillow_file import open_picture
from mmmetallo.imaging.stored import (
    MAX_FILE_BYTES,
    MAX_PIXELS,
    RefusedError,
    StoredField,
    row_bands,
    too_many_pixels,
)

if TYPE_CHECKING:  # tifffile is imported only once a TIFF turns up, for the sake of start-up time
    from tifffile import TiffPage

    from mmmetallo.imaging.tiff_file import Fields

Source = Path | bytes


def count_fields(path: Path) -> int:
    """The pages of a TIFF, without thumbnails and further channels; 1 for any other image."""
    with _open(path) as file:
        return len(_field_pages(path, file)) if _is_tiff(file) else 1


def image_size(source: Source, field: int = 0) -> tuple[int, int]:
    """(height, width) as displayed, from the header alone."""
    with _open_field(source, field) as stored:
        size = (stored.height, stored.width)
        return size[::-1] if stored.orientation in (5, 6, 7, 8) else size


def read_raw(source: Source, field: int = 0) -> tuple[np.ndarray, np.ndarray | None]:
    """The stored values, unscaled, and the (N, 3) palette if they are indices into one.

    The values are (H, W), or (H, W, 3) RGB: alpha is dropped, and EXIF orientation applied.
    """
    with _open_field(source, field) as stored:
        return np.ascontiguousarray(_upright_values(stored)), stored.palette


def read_image(source: Source, field: int = 0) -> np.ndarray:
    """The whole frame as an image, data bar included. Colourless RGB comes back grey."""
    with _open_field(source, field) as stored:
        image = _upright_values(stored)
        if stored.palette is not None:
            image = _look_up(image, stored.palette)
        elif stored.bits < 8:
            image = image * np.uint8(255 // (2**stored.bits - 1))
        image = to_uint8(_drop_equal_channels(image))
        return np.ascontiguousarray(255 - image if stored.min_is_white else image)


def read_opaque(source: Source, field: int = 0) -> np.ndarray | None:
    """Where the frame is not transparent, or None if it is the same all over."""
    with _open_field(source, field) as stored:
        if stored.decode_alpha is None:
            return None
        alpha = _upright(stored.decode_alpha(), stored.orientation)
        opaque = np.ascontiguousarray(alpha > alpha.max() / 2)
    return opaque if opaque.any() and not opaque.all() else None


def write_image(path: Path, image: np.ndarray) -> None:
    """Write a grey or RGB image, whole or not at all, in the format of the path's suffix."""
    path = Path(path)
    if not cv2.haveImageWriter(path.suffix):
        raise InputError(f"{path}: its name does not end in an image format, such as .png.")
    # Encoded in memory, as `cv2.imwrite` fails in silence on Windows paths that are not ASCII.
    encoded, content = cv2.imencode(path.suffix, image[..., ::-1] if image.ndim == 3 else image)
    if not encoded:
        raise InputError(f"{path}: this format cannot hold an image of {image.shape}. Use PNG.")
    with atomic_path(path) as partial:
        partial.write_bytes(content.data)


def to_grey(image: np.ndarray) -> np.ndarray:
    """Luma by ITU-R BT.601. A grey image is returned as it is."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


@contextmanager
def open_tiff_page(source: Source, field: int) -> Iterator["TiffPage | None"]:
    """The page of a field, or None if the source is no TIFF."""
    with _open(source) as file:
        yield _tiff_pages(source, file, field)[0] if _is_tiff(file) else None


@contextmanager
def _open(source: Source) -> Iterator[BinaryIO]:
    """The open file. Whatever goes wrong within the block leaves it as an InputError."""
    name = "the embedded image" if isinstance(source, bytes) else source
    try:
        file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check its path and permissions.") from error
    try:
        with file:
            size = file.seek(0, io.SEEK_END)
            if size == 0:
                raise RefusedError("the file is empty. Copy or save it again")
            if size > MAX_FILE_BYTES:
                raise RefusedError(f"it is over the limit of {MAX_FILE_BYTES >> 30} GiB. Split it")
            yield file
    except RefusedError as error:
        raise InputError(f"{name}: {error}.") from error
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name}: not a TIFF, PNG, JPEG, BMP, WebP or PNM image. Save it as TIFF or PNG."
        ) from error
    except MemoryError as error:
        raise InputError(f"{name}: too large for the free memory. Cut it up.") from error
    except Exception as error:  # the decoders raise a dozen unrelated types on damaged data
        raise InputError(
            f"{name}: the file is damaged or cut short ({error}). Copy or save it again."
        ) from error


@contextmanager
def _open_field(source: Source, field: int) -> Iterator[StoredField]:
    with _open(source) as file:
        if _is_tiff(file):
            from mmmetallo.imaging.tiff_file import open_channels

            stored = open_channels(_tiff_pages(source, file, field))
        else:
            _check_field(field, 1)
            stored = open_picture(file)
        if stored.height * stored.width > MAX_PIXELS:
            raise too_many_pixels()
        yield stored


def _is_tiff(file: BinaryIO) -> bool:
    file.seek(0)
    byte_order = file.read(2)
    file.seek(0)
    return byte_order in (b"II", b"MM")


def _check_field(field: int, count: int) -> None:
    if not 0 <= field < count:
        raise RefusedError(f"there is no field {field}. Its fields are 0 to {count - 1}")


def _tiff_pages(source: Source, file: BinaryIO, field: int) -> list["TiffPage"]:
    from tifffile import TiffFile

    pages = _field_pages(source, file)
    _check_field(field, len(pages))
    file.seek(0)
    tiff = TiffFile(file)
    return [tiff.pages[index].aspage() for index in pages[field]]


def _field_pages(source: Source, file: BinaryIO) -> "Fields":
    if isinstance(source, bytes):
        return _list_field_pages(file)
    status = Path(source).stat()
    return _cached_field_pages(Path(source).absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)
def _cached_field_pages(path: Path, *version: int) -> "Fields":
    """Without the cache, reading every field of a stack would parse all its pages each time."""
    return _list_field_pages(path)


def _list_field_pages(file: Path | BinaryIO) -> "Fields":
    from tifffile import TiffFile

    from mmmetallo.imaging.tiff_file import field_pages

    with TiffFile(file) as tiff:
        return field_pages(tiff)


def _upright_values(stored: StoredField) -> np.ndarray:
    values = stored.decode()
    if values.dtype == bool:
        values = values.astype(np.uint8)
    if values.dtype.kind not in "uif":
        raise RefusedError(f"its pixels are {values.dtype}. Save it as 8-bit or 16-bit")
    if values.ndim == 3:
        values = values[..., :3] if values.shape[2] >= 3 else values[..., 0]
    return _upright(values, stored.orientation)


def _upright(values: np.ndarray, orientation: int) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    if orientation in (3, 4, 7, 8):
        values = values[::-1]
    return values


def _look_up(indices: np.ndarray, palette: np.ndarray) -> np.ndarray:
    colours = _drop_equal_channels(palette[None])[0]
    image = np.empty(indices.shape + colours.shape[1:], np.uint8)
    for band in row_bands(*indices.shape):
        image[band] = colours.take(indices[band], axis=0, mode="clip")
    return image


def _drop_equal_channels(image: np.ndarray) -> np.ndarray:
    if image.ndim == 2:
        return image
    for band in row_bands(*image.shape[:2]):
        red, green, blue = np.moveaxis(image[band], -1, 0)
        if (red != green).any() or (red != blue).any():
            return image
    return image[..., 0]
