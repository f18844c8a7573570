import numpy as np
import pytest
import tifffile

from mmmetallo.errors import InputError
from mmmetallo.imaging import data_bar_rows, read_image, read_scale, write_image

PICTURE = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
FRAME = np.vstack([PICTURE, np.zeros((9, 64), np.uint8)])  # no text gives this bar away
TESCAN = "[MAIN]\nDevice=MIRA3\nImageStripSize=9\nPixelSizeX=250.00e-9\nPixelSizeY=250.00e-9\n"
JEOL = "$CM_FULL_SIZE 64 48\n$$SM_MICRON_BAR 40\n$$SM_MICRON_MARKER 10µm\n"
HITACHI = "[SemImageFile]\nSampleName=é\nDataSize=64x57\nPixelSize=250.0\nMagnification=500\n"
PHENOM = (
    '<?xml version="1.0"?><FeiImage><databarHeight>9</databarHeight>'
    '<pixelWidth unit="um">0.25</pixelWidth><pixelHeight unit="nm">250</pixelHeight></FeiImage>'
)


def scale_and_rows(path):
    scale = read_scale(path)
    return pytest.approx(scale.um_per_px), scale.origin, data_bar_rows(path, read_image(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("image", "beside", "text", "origin", "rows"),
    [
        ("a.1.tif", "a.1-tif.hdr", TESCAN, "Tescan .hdr file", 9),
        ("a.png", "a-png.hdr", TESCAN, "Tescan .hdr file", 9),
        ("a.bmp", "a.txt", JEOL, "JEOL .txt file", 9),
        ("a.tif", "a.TXT", HITACHI, "Hitachi .txt file", 0),
    ],
)
def test_a_file_beside_the_image(tmp_path, image, beside, text, origin, rows, encoding):
    write_image(tmp_path / image, FRAME)
    (tmp_path / beside).write_text(text, encoding, newline="\r\n")
    assert scale_and_rows(tmp_path / image) == (0.25, origin, rows)


@pytest.mark.parametrize(
    ("tags", "origin", "rows"),
    [
        ([(50431, "B", None, b"\xff\0\x02\0" + TESCAN[7:].encode())], "Tescan", 9),
        ([(34683, "s", 0, PHENOM)], "Phenom", 9),
        ([(65003, "s", 0, "nm"), (65009, "d", 1, 250.0), (65010, "d", 1, 250.0)], "Gatan", 0),
        ([(65003, "s", 0, b"\xb5m"), (65009, "f", 1, 0.25)], "Gatan", 0),
    ],
)
def test_tags(tmp_path, tags, origin, rows):
    tifffile.imwrite(tmp_path / "a.tif", FRAME, extratags=tags)
    assert scale_and_rows(tmp_path / "a.tif") == (0.25, f"{origin} metadata", rows)


def test_phenom_jpeg(tmp_path):
    write_image(path := tmp_path / "a.jpg", FRAME)
    path.write_bytes(path.read_bytes() + PHENOM.encode())
    assert scale_and_rows(path) == (0.25, "Phenom metadata", 9)


def test_real_tescan(real_data):
    found = scale_and_rows(real_data / "instruments/tescan.tif")
    assert found == (0.2420639, "Tescan metadata", 179)


def test_a_diffraction_pattern_has_no_scale(tmp_path):
    tags = [(65003, "s", 0, "1/nm"), (65009, "d", 1, 0.1)]
    tifffile.imwrite(tmp_path / "a.tif", FRAME, extratags=tags)
    assert read_scale(tmp_path / "a.tif") is None


@pytest.mark.parametrize(
    "text", ["0 0.5 0.5 0.1 0.1", "PixelSize=5", "", HITACHI.replace("250.0", "0.000")]
)
def test_other_text_gives_no_scale(tmp_path, text):
    write_image(tmp_path / "a.png", FRAME)
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert read_scale(tmp_path / "a.png") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JEOL.replace("64 48", "128 96"), r"a\.png: it was recorded 128 px wide"),
        (HITACHI.replace("64x57", "128x96"), r"a\.png: it was recorded 128 px wide"),
        (HITACHI.replace("250.0", "fine"), r"a\.txt: 'fine' is not a length"),
        (TESCAN.replace("Y=250", "Y=300"), "not square"),
    ],
)
def test_notes_that_would_mislead_are_refused(tmp_path, text, message):
    write_image(tmp_path / "a.png", PICTURE)
    (tmp_path / "a.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_scale(tmp_path / "a.png")
    assert data_bar_rows(tmp_path / "a.png", PICTURE) == 0


@pytest.mark.parametrize(("blanked", "expected"), [(" 40", None), (" 64 48", 0.25)])
def test_a_blank_entry_does_not_take_the_next_line(tmp_path, blanked, expected):
    write_image(tmp_path / "a.png", FRAME)
    (tmp_path / "a.txt").write_bytes(JEOL.replace(blanked, "").encode())
    scale = read_scale(tmp_path / "a.png")
    assert (scale and scale.um_per_px) == expected


def test_a_bar_that_was_cropped_off_is_not_cut_again(tmp_path):
    write_image(tmp_path / "a.tif", PICTURE)
    (tmp_path / "a-tif.hdr").write_text(TESCAN)
    assert scale_and_rows(tmp_path / "a.tif") == (0.25, "Tescan .hdr file", 0)
