import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist
from skimage.measure import label, regionprops

from mmmetallo.measure import measure_particles
from mmmetallo.measure.stereology import count_interceptions
from mmmetallo.measure.summary import Asked, summarise_particles
from mmmetallo.measure.tally import tally_particles


def disc(radius=20, half=30):
    y, x = np.mgrid[-half : half + 1, -half : half + 1]
    return x**2 + y**2 <= radius**2


def test_the_worked_disc():
    table = measure_particles(disc(), pixel_size=0.5)
    assert table["area_px"].tolist() == [1257]
    assert table["area_um2"].tolist() == [1257 / 4]
    assert table["perimeter_px"][0] == pytest.approx(127.714, abs=1e-3)
    assert table["perimeter_um"][0] == pytest.approx(127.714 / 2, abs=1e-3)
    assert table["feret_px"].tolist() == [40.5]
    assert table["solidity"].tolist() == [1]
    assert table["weight"][0] == pytest.approx(61**2 / (61 - 41 - 1) ** 2)
    assert (table["x"][0], table["y"][0]) == (30.5, 30.5)


@pytest.mark.parametrize("seed", range(8))
def test_random_blobs_agree_with_scikit_image(seed):
    rng = np.random.default_rng(seed)
    noise = ndimage.gaussian_filter(rng.normal(size=(60, 83)), seed / 3)
    mask = noise > np.quantile(noise, 0.65)
    table = measure_particles(mask)
    regions = regionprops(label(mask, connectivity=2))
    expected = {
        "area_px": [r.area for r in regions],
        "perimeter_px": [r.perimeter_crofton for r in regions],
        "x": [r.centroid[1] + 0.5 for r in regions],
        "y2": [r.bbox[2] for r in regions],
        "major_axis_px": [np.hypot(r.axis_major_length, 4 / 12**0.5) for r in regions],
        "minor_axis_px": [np.hypot(r.axis_minor_length, 4 / 12**0.5) for r in regions],
        "feret_px": [
            max(pdist(r.coords).max(initial=0) + 0.5, r.equivalent_diameter_area) for r in regions
        ],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, err_msg=name)


@pytest.mark.parametrize(
    ("inside", "circularity", "roundness", "aspect_ratio"),
    [
        (lambda u, v: u**2 + v**2 <= 20**2, 1, 1, 1),
        (lambda u, v: (u / 2) ** 2 + v**2 <= 15**2, 0.841, 0.5, 2),
        (lambda u, v: np.maximum(abs(u), abs(v)) <= 25, 0.785, 0.637, 1),
    ],
    ids=["disc", "ellipse", "square"],
)
def test_shapes_at_any_angle(inside, circularity, roundness, aspect_ratio):
    rng = np.random.default_rng(0)
    tiles = []
    for angle in np.linspace(0, np.pi, 24, endpoint=False) + 0.03:
        y, x = np.mgrid[-40:40, -40:40] + rng.random((2, 1, 1))
        cos, sin = np.cos(angle), np.sin(angle)
        tiles.append(inside(x * cos + y * sin, y * cos - x * sin))
    table = measure_particles(np.hstack(tiles))
    assert table["circularity"].mean() == pytest.approx(circularity, abs=0.025)
    assert table["roundness"].mean() == pytest.approx(roundness, abs=0.02)
    assert table["aspect_ratio"].mean() == pytest.approx(aspect_ratio, abs=0.02)


def test_solidity_counts_the_pixels_in_the_hull():
    corner = np.zeros((7, 7), bool)
    corner[1:6, 1] = corner[5, 1:6] = True
    assert measure_particles(corner)["solidity"].tolist() == [9 / 15]


def test_border_and_small_particles_are_flagged():
    mask = np.zeros((40, 50), np.uint8)
    mask[:3, :3] = mask[:2, 20:25] = mask[10:22, 10:22] = mask[30, 30] = mask[31, 31] = 255
    table = measure_particles(mask)
    assert table["area_px"].tolist() == [9, 10, 144, 2]
    assert table["touches_border"].tolist() == [True, True, False, False]
    assert table["count_share"].tolist() == [0.25, 0.5, 1, 1]
    assert table["too_small_for_shape"].tolist() == [True, True, False, True]
    assert table["weight"].tolist() == [0, 0, 2000 / (37 * 27), 2000 / (47 * 37)]


def summarise_mask(mask, valid):
    particles, chords = measure_particles(mask, valid=valid), count_interceptions(mask, valid)
    return summarise_particles([tally_particles(particles, valid.sum(), chords, None)], Asked())


def test_an_ignored_margin_is_the_same_as_a_crop():
    mask = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(120, 140)), 3) > 0.06
    valid = np.zeros_like(mask)
    valid[10:-10, 10:-10] = True
    cropped = summarise_mask(mask[10:-10, 10:-10], valid[10:-10, 10:-10])
    np.testing.assert_equal(summarise_mask(mask, valid), cropped)


def test_a_particle_cut_by_an_ignored_patch_is_a_border_particle():
    valid = np.ones((61, 61), bool)
    valid[25:35, 45:55] = False
    summary = summarise_mask(disc(), valid)
    assert (summary["count"], summary["shape_count"]) == (1, 0)
    assert summary["area_fraction"] == (disc() & valid).sum() / valid.sum()
    assert np.isnan(summary["d50_px"])


@pytest.mark.parametrize("valid", [None, np.ones((5, 5), bool)])
def test_an_empty_mask_has_every_column_and_no_row(valid):
    table = measure_particles(np.zeros((5, 5)), 1.0, valid)
    assert list(table) == list(measure_particles(disc(), 1.0))
    assert {len(column) for column in table.values()} == {0}


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (4, 4)])
def test_a_full_mask_is_one_finite_particle(shape):
    table = measure_particles(np.ones(shape))
    assert table["area_px"].tolist() == [np.prod(shape)]
    assert all(np.isfinite(column).all() for column in table.values())


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="two dimensions"):
        measure_particles(np.zeros((4, 4, 3)))
    with pytest.raises(ValueError, match="positive"):
        measure_particles(disc(), 0)


def test_batches_do_not_change_the_result(monkeypatch):
    mask = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(80, 80)), 1.5) > 0
    whole = measure_particles(mask)
    monkeypatch.setattr("mmmetallo.measure.runs.BATCH_RUNS", 7)
    np.testing.assert_equal(measure_particles(mask), whole)


def test_the_layout_in_memory_does_not_matter():
    mask = np.random.default_rng(0).random((30, 40)) > 0.6
    valid = np.random.default_rng(1).random((30, 40)) > 0.05
    views = mask.T[::-1], valid.T[::-1]
    expected = measure_particles(views[0].copy(), valid=views[1].copy())
    np.testing.assert_equal(measure_particles(views[0], valid=views[1]), expected)
