import cv2
import numpy as np
import pytest
import tifffile

from mmmetallo.imaging import data_bar_rows, find_images, read_image


def saved_as_jpeg(image, quality=75):
    return read_image(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes())


@pytest.mark.parametrize("paper", [0, 128, 255])
def test_a_bar_with_text_is_seen(particles, paper):
    bar = np.full((30, 200), paper, np.uint8)
    cv2.putText(bar, "HV 15 kV", (4, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 0 if paper > 200 else 255)
    frame = np.vstack([particles, bar])
    assert data_bar_rows(None, frame) == data_bar_rows(None, saved_as_jpeg(frame)) == 30


def test_a_flat_phase_above_the_bar_is_kept(particles, with_bar):
    particles[-15:] = 140
    assert data_bar_rows(None, with_bar(particles)) == 30


@pytest.mark.parametrize("noise", [0, 4])
def test_mounting_resin_with_specks_is_no_bar(particles, noise):
    resin = np.random.default_rng(0).normal(15, noise, (30, 200)).clip(0).astype(np.uint8)
    for x, y in [(20, 8), (70, 20), (110, 12), (170, 20)]:
        cv2.circle(resin, (x, y), 3, 220, -1)
    assert data_bar_rows(None, np.vstack([particles, resin])) == 0


@pytest.mark.parametrize("shape", [(1, 1), (17, 17), (300, 1), (100, 100, 3)])
def test_a_constant_image_has_no_bar(shape):
    assert data_bar_rows(None, np.zeros(shape, np.uint8)) == 0


def test_metadata_tells_of_a_bar_that_cannot_be_seen(tmp_path, particles):
    tag = (34682, "s", 0, "[Image]\nResolutionX=200\nResolutionY=139\n", True)
    tifffile.imwrite(path := tmp_path / "a.tif", particles, extratags=[tag])
    assert data_bar_rows(path, particles) == 11


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("fei_8bit", 29),
        ("uhcs_micrograph1", 38),
        ("uhcs_micrograph2", 38),
        ("zeiss_1k", 77),
        ("zeiss_512", 34),
        ("zeiss_palette", 0),
    ],
)
def test_real_bars_are_found_with_and_without_metadata(real_data, name, rows):
    image = read_image(path := real_data / "instruments" / f"{name}.tif")
    assert data_bar_rows(path, image) == data_bar_rows(None, image) == rows
    assert data_bar_rows(None, saved_as_jpeg(image, 50)) == rows
    assert data_bar_rows(None, cv2.resize(image, None, fx=2, fy=2)) == pytest.approx(
        2 * rows, abs=2
    )


def test_no_false_alarm_on_real_micrographs_or_their_masks(real_data):
    folders = ("carbides", "uhcs", "superalloy", "meltpool", "cast_iron")
    paths = find_images(real_data / folder for folder in folders)
    assert len(paths) > 300
    assert [path for path in paths if data_bar_rows(None, read_image(path))] == []


def test_a_row_of_squares_is_no_text():
    frame = np.full((150, 200), 40, np.uint8)
    frame[60:115] = 200
    frame[125:137, np.arange(200) % 20 > 8] = 200
    assert data_bar_rows(None, frame) == 0
