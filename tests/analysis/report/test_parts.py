import numpy as np
import pytest

from mmmetallo.analysis.report.figures import figure
from mmmetallo.analysis.report.pictures import _decode, draw_pictures, fit_pictures, scale_bar
from mmmetallo.analysis.report.plots import linear_axis
from mmmetallo.imaging import Picture
from mmmetallo.tasks import Masks


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ({"area_fraction": 0.121, "area_fraction_ci95": 0.012571}, "12.1 ± 1.3 %"),
        ({"area_fraction": 0.12104, "area_fraction_ci95": 0.0003}, "12.10 ± 0.03 %"),
        ({"area_fraction": 0.0000123}, "0.00123 %"),
        (
            {"nodularity": 0.9, "nodularity_low": 0.8, "nodularity_high": 1},
            "90.0 (80.0 to 100.0) %",
        ),
        ({"area_fraction": 0.0}, "0 %"),
        ({"density_per_mm2": 1974777.5}, "1,970,000 /mm²"),
        ({"degree_of_orientation": -0.001}, "0.00"),
        ({"count": 123456}, "123,456"),
        ({"d50_um": None}, "\N{EN DASH}"),
    ],
)
def test_figures_are_rounded_for_reading(row, text):
    assert str(figure(row, next(iter(row)))) == text


@pytest.mark.parametrize(
    ("pixel_size", "share", "label"),
    [(0.04, 0.25, "10 µm"), (0.001, 0.2, "200 nm"), (10, 0.2, "2 mm"), (None, 0.2, "200 px")],
)
def test_the_scale_bar_is_as_long_as_it_says(pixel_size, share, label):
    assert scale_bar(1000, pixel_size) == (pytest.approx(share), label)


def test_an_axis_ends_on_a_round_number():
    top, ticks = linear_axis(17.3)
    assert (top, [label for _, label in ticks]) == (20, ["0", "5", "10", "15", "20"])


def test_the_overlay_lines_up_and_marks_the_data_bar():
    mask = np.zeros((1600, 2560), np.uint8)
    mask[400:800, 1000:1400] = 1
    frame = np.full((2000, 2560), 128, np.uint8)
    original, overlay = map(_decode, draw_pictures(Picture(frame, 400), Masks(mask)))
    changed = np.abs(overlay.astype(int) - original).max(axis=2) > 25
    rows, columns = np.nonzero(changed[:790])
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == pytest.approx(
        (200, 399, 500, 699), abs=1
    )
    assert changed[800:].mean() > 0.1


def test_pictures_shrink_to_their_budget():
    noise = np.random.default_rng(0).integers(0, 256, (500, 500), np.uint8)
    pictures = draw_pictures(Picture(noise, 0), Masks(noise // 128))
    assert 20_000 < sum(map(len, fit_pictures(pictures, 40_000))) <= 40_000
