"""Only the specimen is measured, and specks are not particles."""

import numpy as np
import pytest
from PIL import Image

import mmmetallo
from mmmetallo.cli import main
from mmmetallo.errors import InputError
from mmmetallo.imaging import read_image, write_image


def analyze(*args, **settings):
    return mmmetallo.analyze(*args, model="threshold", particles="bright", **settings)


@pytest.fixture
def half_transparent(tmp_path, micrograph):
    alpha = np.full((96, 160), 255, np.uint8)
    alpha[48:] = 0
    (tmp_path / "in").mkdir()
    Image.fromarray(np.dstack([micrograph(count=7), alpha])).save(tmp_path / "in/a.png")
    return tmp_path / "in"


def test_what_is_not_specimen_is_in_no_figure_unless_that_is_asked(half_transparent, tmp_path):
    fields = analyze(half_transparent, tmp_path / "out").fields
    assert (fields["count"][0], fields["measured_px"][0]) == (5, 48 * 160)
    assert (read_image(tmp_path / "out/masks/a.png")[48:] == 255).all()
    whole = analyze(half_transparent, whole_image=True).fields
    assert (whole["count"][0], whole["measured_px"][0]) == (7, 96 * 160)


@pytest.mark.parametrize("route", ["out", "out/masks", "converted", "converted/masks"])
def test_what_one_command_writes_the_next_reads(half_transparent, tmp_path, read_csv, route):
    analyze(half_transparent, tmp_path / "out", pixel_size=0.5)
    main(
        [
            "convert",
            str(tmp_path / "out/labelme"),
            "--to",
            "masks",
            "--out",
            str(tmp_path / "converted"),
        ]
    )
    assert main(["measure", str(tmp_path / route), "--out", str(tmp_path / "again")]) == 0
    (first,), (second,) = (read_csv(tmp_path / name / "fields.csv") for name in ("out", "again"))
    for key in ("class", "area_fraction", "count", "d50_um", "measured_px"):
        assert second[key] == first[key]
    overlays = (read_image(tmp_path / name / "overlays/a.jpg") for name in ("out", "again"))
    np.testing.assert_array_equal(*overlays)


@pytest.fixture
def squares(tmp_path):
    """Three specks of 9 pixels, and particles of 16, 100 and 400."""
    image = np.full((100, 200), 40, np.uint8)
    for index, side in enumerate([3, 3, 3, 4, 10, 20]):
        image[20 : 20 + side, 10 + 30 * index : 10 + 30 * index + side] = 220
    write_image(tmp_path / "a.png", image)
    return tmp_path / "a.png"


def test_specks_count_in_the_area_fraction_alone(squares):
    results = analyze(squares)
    (figures,) = results.summary["results"]
    assert figures["area_fraction"] == (27 + 516) / 20_000
    assert (figures["count"], figures["below_min_size"], figures["size_count"]) == (3, 3, 3)
    assert figures["d50_px"] == pytest.approx(11.3, rel=0.15)
    assert figures["density_per_mpx"] == 150
    assert results.particles["counted"].tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize(("size", "count"), [("5um", 2), (6, 1), ("12px", 1), ("0", 6)])
def test_the_least_size_can_be_set(squares, tmp_path, size, count):
    results = analyze(squares, tmp_path / "out", pixel_size=0.5, min_size=size)
    assert results.fields["count"][0] == results.particles["counted"].sum() == count
    assert f"{6 - count} fell below" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_least_size_needs_a_unit_and_a_scale(squares):
    with pytest.raises(InputError, match="no known unit"):
        analyze(squares, min_size="5")
    assert "needs a scale" in analyze(squares, min_size="5um").summary["failed"][0]["reason"]


def test_a_figure_that_rests_on_one_object_says_so(tmp_path):
    image = np.full((200, 200), 40, np.uint8)
    image[50:196, 4:196] = 220
    for left in range(10, 190, 20):
        image[18:30, left : left + 12] = 220
    write_image(tmp_path / "a.png", image)
    summary = analyze(tmp_path, pixel_size=1).summary
    heavy, light = 200**2 / (7 * 53), 200**2 / 187**2
    assert summary["results"][0]["heaviest_share"] == pytest.approx(heavy / (heavy + 9 * light))
    assert "One object alone" in summary["warnings"][0]


def test_the_users_threshold_applies_and_is_reported(tmp_path):
    image = np.full((50, 100), 20, np.uint8)
    image[10:20, 10:20], image[10:20, 50:60] = 100, 200
    write_image(tmp_path / "a.png", image)
    for level, count in ((50, 2), (150, 1)):
        assert (
            analyze(tmp_path / "a.png", tmp_path / "out", threshold=level).fields["count"] == count
        )
    assert "grey level 150" in (tmp_path / "out/report.html").read_text("utf-8")
    with pytest.raises(InputError, match="Add --model threshold"):
        mmmetallo.analyze(tmp_path / "a.png", threshold=50)
