import numpy as np
import pytest
import tifffile

from mmmetallo import analyze
from mmmetallo.errors import InputError


@pytest.fixture
def folder(tmp_path, micrograph):
    for name in ("a/1.png", "b/1.png", "b/other.png"):
        micrograph(tmp_path / "in" / name)
    calibration = {"resolution": (4, 4), "metadata": {"unit": "um"}}
    tifffile.imwrite(tmp_path / "in/imagej.tif", micrograph(), imagej=True, **calibration)
    return tmp_path / "in"


def with_table(folder, *rows):
    table = folder.parent / "sizes.csv"
    table.write_text("\n".join(["image,um_per_px", *rows]))
    return analyze(folder, model="threshold", pixel_size=str(table))


def test_a_table_comes_before_metadata_and_gaps_are_named(folder):
    results = with_table(folder, "a/1.png,2", "in/b/1.tif,3")
    np.testing.assert_equal(results.fields["pixel_size_um"], [2, 3, np.nan, 0.25])
    assert results.fields["scale_origin"][[0, 3]].tolist() == ["table sizes.csv", "ImageJ metadata"]
    assert "No scale is known for b/other.png" in results.summary["warnings"][0]


def test_the_heading_says_how_many_fields_a_scale_is_for(folder, tmp_path):
    analyze(folder, tmp_path / "out", model="threshold")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "0.25 µm/px, from ImageJ metadata (1 field)" in page


def test_a_row_that_fits_two_images_is_refused(folder):
    with pytest.raises(InputError, match=r"a/1\.png or b/1\.png"):
        with_table(folder, "1.png,2")


def test_a_table_that_fits_no_image_is_refused(folder):
    with pytest.raises(InputError, match="no row names"):
        with_table(folder, "elsewhere.png,2")


def test_the_option_overrules_metadata_and_says_so(folder):
    results = analyze(folder, model="threshold", pixel_size=1.5)
    assert results.fields["pixel_size_um"].tolist() == [1.5] * 4
    assert results.summary["warnings"][0].endswith("metadata of imagej.tif.")


@pytest.mark.parametrize("size", ["0.039", 0, -1, float("nan")])
def test_a_size_without_a_unit_or_a_meaning_is_refused(folder, size):
    with pytest.raises(InputError):
        analyze(folder, model="threshold", pixel_size=size)
