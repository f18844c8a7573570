import cv2
import numpy as np
import pytest
from pytest import approx

from mmmetallo import analyze
from mmmetallo.measure.layer import measure_layer, summarise_layers

Y, X = np.mgrid[:400, :500] - np.array([200.3, 250.3])[:, None, None]


def turned(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return X * cos + Y * sin, Y * cos - X * sin


@pytest.mark.parametrize("degrees", [0, 3, 30, 45, 90, 120])
def test_a_band_has_one_thickness_at_any_tilt_whatever_its_pores_and_islands(degrees):
    along, across = turned(degrees)
    pore, island = np.hypot(along, across) < 12, np.hypot(along - 60, across - 60) < 16
    layer = measure_layer((abs(across) < 25) & ~pore | island)
    assert layer.mean == approx(50, rel=0.01)
    assert (layer.least, layer.greatest) == approx((50, 50), abs=1.1)
    assert layer.missing == 0


def test_a_gap_is_missing_but_a_marked_crack_is_layer():
    gap, crack = abs(X) < 50, abs(X - 150) < 4
    band = abs(Y) < 25
    layer = measure_layer(band & ~gap & ~crack, others=band & crack)
    assert (layer.mean, layer.least, layer.missing) == approx((50, 50, 0.2), abs=0.003)
    assert min(layer.profile) == 0


def test_resin_is_a_face_but_the_frame_is_none():
    band = (Y > -150) & (Y < -100)
    assert measure_layer(band, valid=Y > -150).mean == approx(50)
    assert "edge of the picture" in measure_layer(Y < -100).objection


def test_a_ring_has_no_one_direction():
    assert "curved" in measure_layer(abs(np.hypot(X, Y) - 150) < 15).objection


def test_particles_are_no_layer():
    assert "scattered" in measure_layer(np.hypot(X % 50 - 25, Y % 50 - 25) < 10).objection
    assert "too short" in measure_layer(np.hypot(X, Y) < 60).objection


def test_fields_pool_in_micrometres():
    fields = [(measure_layer(abs(Y) < half), size) for half, size in ((10, 1), (10, 2), (0, 1))]
    figures = summarise_layers(fields, "um")
    names = "thickness_um thickness_min_um thickness_max_um thickness_sd_um layer_missing"
    assert [figures[name] for name in names.split()] == approx([30, 20, 40, 10, 1 / 3])


def test_asking_for_a_layer_measures_again_and_leads_with_it(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.where(abs(turned(30)[1]) < 25, 200, 60).astype("u1"))
    options = {"model": "threshold", "threshold": 128, "particles": "bright", "pixel_size": 2}
    analyze(tmp_path, tmp_path / "out", **options)
    results = analyze(tmp_path, tmp_path / "out", layer="particle", **options)
    assert results.fields["thickness_um"] == approx([100], rel=0.01)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert page.index("Thickness") < page.index("Area fraction")


def test_the_oxide_labels_agree_with_their_columns(real_data):
    files = sorted(real_data.glob("oxide/*/labels/*"))
    assert files
    for file in files:
        labels = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
        both = labels > 0
        top, bottom = both.argmax(axis=0), len(both) - both[::-1].argmax(axis=0)
        slope = np.polyfit(np.arange(len(top)), (top + bottom) / 2, 1)[0]
        expected = np.mean(bottom - top) / np.hypot(1, slope)
        assert measure_layer(labels == 1, others=both).mean == approx(expected, rel=0.02)
