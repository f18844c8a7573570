import numpy as np
import pytest
import tifffile

from mmmetallo.errors import InputError
from mmmetallo.imaging import count_fields, parse_length, read_scale, write_image

IMAGE = np.zeros((40, 64), np.uint8)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("zeiss_1k", 2.615),
        ("zeiss_palette", 0.05582),
        ("zeiss_512", 0.01165),
        ("fei_8bit", 3.3724),
        ("imagej_float", 0.16867),
        ("uhcs_micrograph1", 0.03914),
        ("uhcs_micrograph2", 0.09786),
        ("olympus_sis", 2.3928e-5),
        ("fei_navcam", None),
        ("imagej_no_scale", None),
    ],
)
def test_real_instruments(real_data, name, expected):
    path = real_data / "instruments" / f"{name}.tif"
    scale = read_scale(path)
    assert (scale and scale.um_per_px) == (expected and pytest.approx(expected, rel=3e-4))
    assert count_fields(path) == 1


def imagej(unit, x, y=None):
    return {"imagej": True, "resolution": (x, y or x), "metadata": {"unit": unit}}


def ome(**sizes):
    return {"ome": True, "metadata": sizes}


def fei(height=2e-8, columns=64):
    text = f"[Scan]\nPixelWidth=2e-8\nPixelHeight={height}\n[Image]\nResolutionX={columns}\n"
    return {"extratags": [(34682, "s", 0, text, True)]}


def zeiss(store):
    text = f"0\r\n0\r\n0\r\n1e-8\r\nDP_IMAGE_STORE\r\nStore resolution = {store} * 40\r\n"
    return {"extratags": [(34118, "s", 0, text, True)]}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (imagej("micron", 4), 0.25),
        (imagej(r"\u00B5m", 4), 0.25),
        (imagej("nm", 0.1), 0.01),
        (imagej("pixel", 4), None),
        (imagej("inch", 300), None),
        (imagej("cm", 96 / 2.54), None),
        (ome(PhysicalSizeX=0.5, PhysicalSizeY=0.5), 0.5),
        (ome(PhysicalSizeX=40, PhysicalSizeXUnit="nm", PhysicalSizeY=0.04), 0.04),
        (ome(PhysicalSizeX=352.7778, PhysicalSizeY=352.7778), None),
        (ome(), None),
        (fei(), 0.02),
        (zeiss(64), 0.16),
        ({"resolution": (72, 72)}, None),
        ({"resolution": (300, 300)}, None),
    ],
)
def test_scale_from_metadata(tmp_path, options, expected):
    tifffile.imwrite(path := tmp_path / "a.tif", IMAGE, **options)
    scale = read_scale(path)
    assert (scale and scale.um_per_px) == pytest.approx(expected)


def test_each_image_of_an_ome_file_has_its_own_scale(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.ome.tif") as writer:
        writer.write(np.stack([IMAGE] * 2), metadata={"PhysicalSizeX": 2})
        writer.write(IMAGE, metadata={"PhysicalSizeX": 3})
    assert [read_scale(path, field).um_per_px for field in range(3)] == [2, 2, 3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (imagej("um", 4, 5), "not square"),
        (ome(PhysicalSizeX=1, PhysicalSizeY=2), "not square"),
        (fei(height=3e-8), "not square"),
        (fei(columns=128), "recorded 128 px wide"),
        (zeiss(1024), "recorded 1024 px wide"),
    ],
)
def test_a_scale_that_would_mislead_is_refused(tmp_path, options, cause):
    tifffile.imwrite(path := tmp_path / "a.tif", IMAGE, **options)
    with pytest.raises(InputError, match=rf"a\.tif: .*{cause}"):
        read_scale(path)


def test_a_png_has_no_scale(tmp_path):
    write_image(path := tmp_path / "a.png", IMAGE)
    assert read_scale(path) is None


@pytest.mark.parametrize(
    "text",
    ["39 nm", "0.039um", "0,039 \u00b5m", ".039\u03bcm/px", "3.9E-8 m", "0.039 microns", "390 Å"],
)
def test_lengths(text):
    assert parse_length(text) == pytest.approx(0.039)


@pytest.mark.parametrize("text", ["39", "", "0um", "-1um", "nan um", "1e999um", "3 px", "1,250 nm"])
def test_a_length_that_is_ambiguous_or_impossible_is_refused(text):
    with pytest.raises(InputError):
        parse_length(text)
