import numpy as np
import pytest
from pytest import approx
from scipy.stats import ttest_ind

from mmmetallo.measure import measure_particles
from mmmetallo.measure.boxes import covered_pixels, measure_boxes
from mmmetallo.measure.confidence import difference
from mmmetallo.measure.stereology import count_interceptions
from mmmetallo.measure.summary import (
    Asked,
    pooled_sizes,
    summarise_objects,
    summarise_particles,
    weighted_mean,
)
from mmmetallo.measure.tally import tally_boxes, tally_particles


def tally(mask, pixel_size=None):
    particles = measure_particles(mask)
    return tally_particles(particles, mask.size, count_interceptions(mask), pixel_size)


def summarise(fields, *args, **kwargs):
    return summarise_particles(fields, Asked(*args, **kwargs))


def discs(radius=10, pitch=100, count=10):
    y, x = np.indices((pitch, pitch)) - (pitch - 1) / 2
    return np.tile(x**2 + y**2 <= radius**2, (count, count))


def grains(side, count=8):
    """Square grains parted by one pixel, which the border cuts in half."""
    cell = np.pad(np.ones((side, side), bool), (0, 1))
    return np.roll(np.tile(cell, (count, count)), side // 2, (0, 1))


def test_the_worked_field_of_a_hundred_discs():
    figures = summarise([tally(discs(), 0.5)], "horizontal")
    assert figures["measured_area_mm2"] == 0.25
    assert figures["area_fraction"] == approx(0.031416, rel=0.01)
    assert (figures["count"], figures["density_per_mm2"]) == (100, approx(400))
    assert figures["interceptions_per_mm"] == approx(4)
    assert figures["mean_chord_um"] == approx(7.854, rel=0.01)
    assert figures["mean_free_path_um"] == approx(242.1, rel=0.001)
    assert figures["d50_um"] == approx(10, rel=0.01)
    assert (figures["anisotropy_index"], figures["degree_of_orientation"]) == (1, 0)
    assert np.isnan(figures["area_fraction_ci95"])
    assert not {"grain_size_planimetric", "nodularity"} & set(figures)


@pytest.mark.parametrize("direction", ["horizontal", "vertical"])
def test_perfect_stripes_have_orientation_one_and_no_index(direction):
    stripes = np.repeat((np.arange(200) % 50 // 5)[:, None], 80, axis=1)
    stripes = np.isin(stripes if direction == "horizontal" else stripes.T, [2, 3, 4])
    figures = summarise([tally(stripes, 0.5)], direction)
    assert figures["degree_of_orientation"] == 1
    assert np.isnan(figures["anisotropy_index"])
    assert (figures["band_spacing_um"], figures["band_free_path_um"]) == approx((25, 17.5))


def test_grain_size_averages_fields_before_it_converts():
    figures = summarise([tally(grains(20), 0.5), tally(grains(20), 2)], grain_size=True)
    assert figures["grain_size_intercept"] == approx(7.36, abs=0.005)
    per_mm2 = (1e6 / 10**2 + 1e6 / 40**2) / 2
    assert figures["grain_size_planimetric"] == approx(3.321928 * np.log10(per_mm2) - 2.954)


def test_no_scale_gives_pixels_and_no_grain_size_or_nodularity():
    figures = summarise([tally(discs())], grain_size=True, nodularity=True)
    assert (figures["unit"], figures["d50_px"]) == ("px", approx(20, rel=0.01))
    assert np.isnan([figures["grain_size_intercept"], figures["nodularity"]]).all()


def test_scales_pool_in_micrometres_and_unscaled_fields_stay_out_of_lengths():
    fields = [tally(discs(10, 100, 2), 1), tally(discs(20, 200, 2), 0.5), tally(discs(40, 100, 2))]
    figures = summarise(fields)
    assert (figures["d10_um"], figures["d90_um"]) == approx((20, 20), rel=0.01)
    assert figures["density_per_mm2"] == approx(100)
    assert figures["area_fraction"] == approx(np.pi * (0.01 + 0.01 + 0.16) / 3, rel=0.01)


def test_an_empty_field_is_a_zero_result():
    figures = summarise([tally(discs(count=1)), tally(np.zeros((100, 100), bool))])
    assert figures["area_fraction"] == discs(count=1).mean() / 2
    assert figures["density_per_mpx"] == 50


def test_nodularity_leaves_out_border_and_short_particles():
    mask = discs(20, 100, 1)
    nodule = mask.sum()
    mask[80:85, 10:70] = mask[:10, :30] = mask[5:8, 80:83] = True
    figures = summarise([tally(mask, 1)], nodularity=True)
    assert figures["nodularity"] == approx(nodule / (nodule + 300))


def test_small_and_border_particles_stay_out_of_the_mean_shape():
    mask = discs(20, 100, 1)
    alone = summarise([tally(mask)])
    mask[:12, :60] = mask[90, 40:60] = True
    summary = summarise([tally(mask)])
    assert (summary["count"], summary["shape_count"]) == (3, 1)
    assert summary["circularity"] == approx(alone["circularity"])


def test_weights_undo_the_loss_of_large_particles_at_the_border():
    rng = np.random.default_rng(0)
    fields = []
    for side in [4, 24] * 300:  # as many of each, placed at random in and around the window
        mask = np.zeros((120, 120), bool)
        y, x = rng.integers(20, 90, 2)
        mask[y : y + side, x : x + side] = True
        fields.append(tally(mask[30:90, 30:90]))
    large = [field.weights.sum() for field in fields[1::2]]
    assert np.count_nonzero(large) < 0.5 * sum(len(field.weights) for field in fields[::2])
    assert sum(large) == approx(sum(field.weights.sum() for field in fields[::2]), rel=0.2)


def test_box_coverage_is_that_of_the_union():
    boxes = np.array([[10, 10, 30, 30], [20, 10, 40, 30], [0, 50, 100, 60]], float)
    table = measure_boxes(boxes, (100, 100))
    assert table["touches_border"].tolist() == [False, False, True]
    assert table["box_width_px"].tolist() == [20, 20, 100]
    covered = covered_pixels(boxes, (100, 100))
    figures = summarise_objects([tally_boxes(table, 10_000, covered, 2)], "box_coverage")
    assert (figures["box_coverage"], figures["count"], figures["d50_um"]) == (0.16, 3, 40)
    assert "area_fraction" not in figures


def drawn(*ellipses, side=1000):
    """Each from its centre's x and y, and its two half axes."""
    y, x = np.mgrid[:side, :side]
    return np.any([np.hypot((x - cx) / a, (y - cy) / b) <= 1 for cx, cy, a, b in ellipses], axis=0)


def test_the_worked_weights_of_one_large_particle_among_eight():
    mask = drawn(*[(100 * k, 100, 10, 10) for k in range(1, 9)], (500, 500, 20, 20))
    field = tally(mask, 0.5)
    sizes, weights = pooled_sizes([field])
    shares = [weighted_mean(sizes > 15, weights * sizes**power) for power in (0, 2, 3)]
    assert shares == approx([1 / 9, 1 / 3, 1 / 2], rel=0.05)
    figures = summarise([field])
    assert [figures[f"{key}_um"] for key in ("d50", "d90_area", "largest")] == approx(
        [10, 20, 20], rel=0.01
    )


def test_the_spheroidised_share():
    field = tally(drawn((200, 200, 10, 10), (400, 400, 10, 10), (600, 600, 40, 10)))
    figures = summarise([field], spheroidised_aspect=3)
    assert figures["spheroidised_by_number"] == approx(2 / 3, abs=0.02)
    assert figures["spheroidised_by_area"] == approx(1 / 3, abs=0.02)
    assert summarise([field], spheroidised_aspect=5)["spheroidised_by_area"] == 1


def test_nodules_are_counted_and_classed():
    whole, cut, flake, speck = (
        (200, 200, 20, 20),
        (18, 500, 20, 20),
        (500, 500, 35, 5),
        (9, 9, 3, 3),
    )
    figures = summarise([tally(drawn(whole, cut, flake, speck), 1)], nodularity=True)
    assert (figures["nodules_per_mm2"], figures["size_class"]) == (1.5, 6)
    assert figures["size_class_5_share"] == approx(175 / 575, abs=0.01)


def test_what_is_plainly_no_graphite_gets_no_nodularity():
    y, x = np.mgrid[:300, :300]
    lines = drawn((100, 100, 25, 25), side=300) | ((y % 20 == 0) & (y > 200) & (abs(x - 150) < 20))
    masks = {"covers": y % 20 < 9, "network": (x % 60 < 3) | (y % 60 < 3), "hairlines": lines}
    for word, mask in masks.items():
        figures = summarise([tally(mask, 1)], nodularity=True)
        assert np.isnan(figures["nodularity"])
        assert word in figures["not_graphite"]


def test_a_difference_is_welchs():
    first, second = [12.1, 10.8, 13.4, 11.5, 12.7], [14.0, 17.5, 15.2]
    step, half_width, *_ = difference(first, second)
    low, high = ttest_ind(second, first, equal_var=False).confidence_interval()
    assert (step - half_width, step + half_width) == approx((low, high))
    assert difference(first, second, comparisons=3).half_width > 1.4 * half_width
