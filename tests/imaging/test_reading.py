import struct
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from mmmetallo.errors import InputError
from mmmetallo.imaging import count_fields, image_size, read_image, read_raw, reading, write_image

RGB = np.random.default_rng(0).integers(0, 256, (37, 53, 3), np.uint8)
RGB[0, :2] = [[0], [255]]
GREY = RGB[..., 0].copy()
WIDE = GREY.astype(np.uint16)
SHUFFLE = np.random.default_rng(1).permutation(256).astype(np.uint8)
INDICES, COLOURS = SHUFFLE.argsort().astype(np.uint8)[GREY], np.stack([SHUFFLE] * 3, axis=1)


def tiff(values, **options):
    return ".tif", lambda path: tifffile.imwrite(path, values, **options)


def pillow(suffix, values, mode=None, palette=None):
    def save(path):
        picture = Image.fromarray(values)
        if palette is not None:
            picture.putpalette(palette.tobytes())
        picture.convert(mode or picture.mode).save(path)

    return suffix, save


def opencv(suffix, values):
    return suffix, lambda path: path.write_bytes(cv2.imencode(suffix, values)[1])


GREY_FORMS = {
    "png": pillow(".png", GREY),
    "rgb": pillow(".png", GREY, "RGB"),
    "rgba": pillow(".png", GREY, "RGBA"),
    "grey and alpha": pillow(".png", GREY, "LA"),
    "bmp": pillow(".bmp", GREY),
    "pgm": pillow(".pgm", GREY),
    "palette png": pillow(".png", INDICES, palette=COLOURS),
    "palette bmp": pillow(".bmp", INDICES, palette=COLOURS),
    "palette tiff": pillow(".tif", INDICES, palette=COLOURS),
    "16-bit png": opencv(".png", WIDE * 257),
    "12-bit rgb png": opencv(".png", np.dstack([WIDE * 16] * 3)),
    "16-bit": tiff(WIDE * 257),
    "16-bit shifted": tiff(WIDE << 8),
    "big-endian": tiff(WIDE << 8, byteorder=">"),
    "14 in 16": tiff(WIDE << 6),
    "12 in 16": tiff(WIDE << 4),
    "12 in 16 full scale": tiff(np.rint(WIDE / 255 * 4095).astype(np.uint16)),
    "8 in 16": tiff(WIDE),
    "signed": tiff((WIDE.astype(int) * 257 - 32768).astype(np.int16)),
    "32-bit": tiff(GREY.astype(np.uint32) * 0x01010101),
    "float 0..1": tiff((GREY / 255).astype(np.float32)),
    "half float": tiff((GREY / 255).astype(np.float16)),
    "float 0..255": tiff(GREY.astype(np.float32)),
    "float 0..65535": tiff(GREY * 257.0),
    "float -3..2": tiff(GREY / 51 - 3),
    "float tiny": tiff(GREY * 1e-9),
    "float NaN": tiff(np.where(GREY == 0, np.nan, GREY / 255)),
    "float infinite": tiff(np.where(GREY == 255, np.inf, GREY / 255)),
    "lzw": tiff(GREY, compression="lzw", predictor=True),
    "tiled bigtiff": tiff(GREY, tile=(16, 16), compression="zlib", bigtiff=True),
    "min-is-white": tiff(255 - GREY, photometric="miniswhite"),
    "min-is-white 16": tiff(65535 - WIDE * 257, photometric="miniswhite"),
    "black ink": tiff(np.dstack([GREY * 0] * 3 + [255 - GREY]), photometric="separated"),
}
COLOUR_FORMS = {
    "png": pillow(".png", RGB),
    "bmp": pillow(".bmp", RGB),
    "rgba tiff": pillow(".tif", RGB, "RGBA"),
    "cmyk": pillow(".tif", RGB, "CMYK"),
    "16-bit png": opencv(".png", RGB[..., ::-1].astype(np.uint16) * 257),
    "planar": tiff(np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate"),
}


@pytest.mark.parametrize(
    ("form", "expected"),
    [pytest.param(form, GREY, id=name) for name, form in GREY_FORMS.items()]
    + [pytest.param(form, RGB, id=f"colour {name}") for name, form in COLOUR_FORMS.items()],
)
def test_one_picture_gives_the_same_pixels_however_saved(tmp_path, form, expected):
    suffix, save = form
    save(path := tmp_path / f"试样 #1{suffix}")
    for source in (path, path.read_bytes()):
        image = read_image(source)
        np.testing.assert_array_equal(image, expected)
        assert image.dtype == np.uint8 and image.flags.writeable and image.flags.c_contiguous
        assert image_size(source) == (37, 53)


@pytest.mark.parametrize("name", ["cmyk.jpg", "ycbcr.tif"])
def test_jpeg_colour_spaces_come_back_as_rgb(tmp_path, name):
    picture = Image.new("RGB", (32, 32), (200, 120, 40))
    if name == "cmyk.jpg":
        picture.convert("CMYK").save(tmp_path / name)
    else:
        tifffile.imwrite(tmp_path / name, np.asarray(picture), compression="jpeg")
    np.testing.assert_allclose(read_image(tmp_path / name)[9, 9], (200, 120, 40), atol=3)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp"])
def test_one_bit_images(tmp_path, suffix):
    Image.fromarray(GREY > 99).save(path := tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(read_image(path), (GREY > 99) * 255)
    np.testing.assert_array_equal(read_raw(path)[0], GREY > 99)


def test_a_narrow_16_bit_range_is_stretched_but_a_faint_8_bit_picture_is_not(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", 30000 + WIDE * 2)
    np.testing.assert_array_equal(read_image(path), GREY)
    tifffile.imwrite(path := tmp_path / "b.tif", (100 + WIDE // 16) * 257)
    np.testing.assert_array_equal(read_image(path), 100 + GREY // 16)


def test_a_pale_16_bit_cmyk_picture_stays_pale(tmp_path):
    inks = np.dstack([WIDE * 0] * 3 + [WIDE // 4 * 257])
    tifffile.imwrite(path := tmp_path / "a.tif", inks, photometric="separated")
    np.testing.assert_array_equal(read_image(path), 255 - GREY // 4)


@pytest.mark.parametrize(("value", "expected"), [(0.2, 51), (np.nan, 0), (-4.0, 0)])
def test_constant_floats(tmp_path, value, expected):
    tifffile.imwrite(path := tmp_path / "a.tif", np.full((17, 17), value))
    assert (read_image(path) == expected).all()


def test_raw_values_are_not_scaled_or_looked_up(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", WIDE * 3, byteorder=">")
    values, palette = read_raw(path)
    assert palette is None and (values == WIDE * 3).all()
    GREY_FORMS["palette png"][1](path := tmp_path / "a.png")
    values, palette = read_raw(path)
    assert (values == INDICES).all() and (palette == COLOURS).all()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_orientation_is_applied_as_viewers_apply_it(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(GREY).save(path := tmp_path / f"a{suffix}", exif=exif)
    with path.open("rb") as file:
        shown = np.asarray(ImageOps.exif_transpose(Image.open(file)))
    np.testing.assert_array_equal(read_image(path), shown)
    np.testing.assert_array_equal(read_raw(path)[0], shown)
    assert image_size(path) == shown.shape == ((53, 37) if orientation > 4 else (37, 53))


def test_full_pages_are_fields_and_thumbnails_are_not(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "stack.tif") as writer:
        writer.write(GREY[::4, ::4])
        writer.write(GREY)
        writer.write(GREY[:30], subfiletype=1)
        writer.write(255 - GREY[:, :40])
    assert count_fields(path) == 2
    np.testing.assert_array_equal(read_image(path), GREY)
    np.testing.assert_array_equal(read_image(path, 1), 255 - GREY[:, :40])
    with pytest.raises(InputError, match="no field 2"):
        read_image(path, 2)
    tifffile.imwrite(path, GREY)
    assert count_fields(path) == 1


@pytest.mark.parametrize("share", [0, 0.002, 0.05, 0.5, 0.9])
@pytest.mark.parametrize(
    "form",
    [pillow(suffix, RGB) for suffix in (".png", ".jpg", ".bmp", ".tif")]
    + [tiff(RGB, compression=codec) for codec in ("lzw", "jpeg", "packbits")],
)
def test_a_truncated_file_is_refused_by_name(tmp_path, form, share):
    form[1](path := tmp_path / f"cut{form[0]}")
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match=r"cut\.\w+: "):
        read_image(path)


def test_a_stack_cut_between_pages_does_not_pass_for_a_shorter_one(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.stack([GREY] * 5))
    with tifffile.TiffFile(path) as stack:
        end = stack.pages[3].offset
    path.write_bytes(path.read_bytes()[:end])
    with pytest.raises(InputError, match="cut short"):
        count_fields(path)


@pytest.mark.parametrize("side", [21_000, 1_000_000])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_header_past_the_pixel_limit_is_refused(tmp_path, suffix, side):
    Image.fromarray(GREY).save(path := tmp_path / f"a{suffix}")
    if suffix == ".png":
        content = bytearray(path.read_bytes())
        content[16:24] = struct.pack(">II", side, side)
        content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
        path.write_bytes(content)
    else:
        with tifffile.TiffFile(path, mode="r+") as file:
            for tag in ("ImageWidth", "ImageLength"):
                file.pages[0].tags[tag].overwrite(side)
    with pytest.raises(InputError, match="limit of 400 megapixels"):
        read_image(path)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 100)
    write_image(path := tmp_path / "a.png", GREY)
    with pytest.raises(InputError, match="over the limit"):
        read_image(path)


def test_a_large_image_needs_little_beyond_its_stored_and_final_pixels(tmp_path):
    mosaic = np.tile(GREY, (110, 75))
    tifffile.imwrite(path := tmp_path / "a.tif", mosaic.astype(np.uint16) * 16)
    tracemalloc.start()
    image = read_image(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * mosaic.size + 24e6
    assert (image == mosaic).all()


@pytest.mark.parametrize("image", [GREY, RGB])
def test_what_is_written_reads_back(tmp_path, image):
    write_image(path := tmp_path / "新" / "a b.png", image)
    np.testing.assert_array_equal(read_image(path), image)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(("kind", "axes"), [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CZYX")])
def test_the_channels_of_a_composite_are_one_field(tmp_path, kind, axes, dtype):
    fields = np.random.default_rng(0).integers(0, 256, (2, 3, 40, 50), np.uint8)
    stored = (fields if axes == "ZCYX" else fields.swapaxes(0, 1)).astype(dtype)
    options = {kind: True, "metadata": {"axes": axes}, "photometric": "minisblack"}
    tifffile.imwrite(tmp_path / "a.tif", stored * (np.iinfo(dtype).max // 255), **options)
    assert count_fields(tmp_path / "a.tif") == 2
    for index, channels in enumerate(fields):
        assert np.array_equal(read_image(tmp_path / "a.tif", index), np.dstack(channels))


def test_a_composite_keeps_its_own_colours(tmp_path):
    tables = np.zeros((2, 3, 256), np.uint8)
    tables[0, 2] = tables[1, 0] = np.arange(256)
    channels = np.full((2, 20, 30), [[[70]], [[200]]], np.uint8)
    metadata = {"axes": "CYX", "mode": "composite", "LUTs": list(tables)}
    tifffile.imwrite(tmp_path / "a.tif", channels, imagej=True, metadata=metadata)
    assert read_image(tmp_path / "a.tif")[0, 0].tolist() == [200, 0, 70]


@pytest.mark.parametrize(("software", "fields"), [("tifffile.py", 2), ("ImageJ", 1)])
def test_a_stack_that_only_tifffile_calls_channels_stays_a_stack(tmp_path, software, fields):
    stack = np.zeros((2, 20, 30), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, software=software)
    assert count_fields(tmp_path / "a.tif") == fields


@pytest.mark.parametrize("name", ["a.docx", "a"])
def test_a_name_that_is_no_image_format_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="does not end in an image format"):
        write_image(tmp_path / name, np.zeros((4, 4), np.uint8))
    assert not list(tmp_path.iterdir())
