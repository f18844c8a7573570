import numpy as np
import pytest
from skimage import filters
from skimage import morphology as reference

from mmmetallo.imaging import halos, morphology, sauvola, sharpen


def test_sharpening_adds_scikit_images_butterworth_high_pass(particles):
    padded = np.pad(particles, 100, "reflect").astype(float)
    high_pass = filters.butterworth(padded, 0.05, order=4)[100:-100, 100:-100]
    expected = particles + 0.7 * high_pass
    np.testing.assert_allclose(sharpen(particles.astype(float), 0.7), expected, atol=0.1)
    np.testing.assert_allclose(sharpen(particles, 0.7), expected.clip(0, 255), atol=0.6)
    np.testing.assert_allclose(
        sharpen(particles / 255, 0.7), (expected / 255).clip(0, 1), atol=1e-3
    )


def test_sauvola_is_scikit_images_and_serves_both_polarities(particles):
    dark = 255 - particles
    expected = 255 * (dark > filters.threshold_sauvola(dark, 31, k=0.3))
    assert 0.05 < np.mean(expected == 0) < 0.5
    np.testing.assert_array_equal(sauvola(dark, 31, 0.3), expected)
    np.testing.assert_array_equal(sauvola(particles, 31, 0.3, "bright"), 255 - expected)
    np.testing.assert_array_equal(sauvola(dark / 255, 31, 0.3), expected / 255)


@pytest.mark.parametrize("radius", [1, 3])
def test_morphology_is_an_opening_then_a_closing(particles, radius):
    disc = reference.disk(radius)
    expected = reference.closing(reference.opening(particles, disc), disc)
    np.testing.assert_array_equal(morphology(particles, radius), expected)


@pytest.mark.parametrize(("stage", "tolerance"), [(sharpen, 1), (sauvola, 0)])
def test_tiles_leave_no_seams(particles, monkeypatch, stage, tolerance):
    whole = stage(255 - particles).astype(int)
    monkeypatch.setattr(halos, "_TILE", 64)
    np.testing.assert_allclose(stage(255 - particles), whole, atol=tolerance)
