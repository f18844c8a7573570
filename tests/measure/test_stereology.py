import numpy as np
import pytest

from mmmetallo.measure import stereology
from mmmetallo.measure.confidence import confidence_interval


def test_the_worked_interval():
    interval = confidence_interval([12.1, 10.8, 13.4, 11.5, 12.7])
    assert interval[:2] == pytest.approx((12.1, 1.2571), abs=1e-4)
    assert interval.relative_accuracy == pytest.approx(10.39, abs=0.005)
    assert interval.fields_needed == 6


def test_one_field_gives_no_interval_and_empty_fields_no_accuracy():
    np.testing.assert_equal(confidence_interval([3.0]), (3, np.nan, np.nan, np.nan))
    np.testing.assert_equal(confidence_interval([0, 0]), (0, 0, np.nan, np.nan))


def test_the_worked_chord_and_free_path():
    assert stereology.mean_chord(0.031416, 0.004) == pytest.approx(7.854)
    assert stereology.mean_free_path(0.031416, 0.004) == pytest.approx(242.1, abs=0.05)


def test_the_worked_banding():
    assert stereology.banding(0.04, 0.01, 0.3) == pytest.approx((4, 0.656, 25, 17.5), abs=5e-4)


def test_the_worked_grain_sizes():
    assert stereology.planimetric_grain_size(177) == pytest.approx(4.51, abs=0.005)
    assert stereology.intercept_grain_size(32) == pytest.approx(6.64, abs=0.005)


def test_the_worked_nodularity():
    area, feret = np.array([(700, 31), (400, 30), (300, 50), (40, 8)]).T
    assert stereology.nodule_areas(area, feret, 4 * area / np.pi / feret**2).tolist() == [700, 1400]


def test_the_edge_of_an_ignored_region_is_no_boundary():
    mask = np.array([[0, 1, 1, 0, 1, 0]], bool)
    assert stereology.count_interceptions(mask) == (2, 0)
    assert stereology.count_interceptions(mask, np.array([[1, 1, 1, 1, 1, 0]], bool)) == (1.5, 0)
