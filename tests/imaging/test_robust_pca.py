import math

import cv2
import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.imaging import halos, prpca, read_image, read_raw
from mmmetallo.imaging.impulses import suspect_impulses
from mmmetallo.imaging.robust_pca import solve_eq13


def salt_and_pepper(image, share=0.05):
    draw = np.random.default_rng(0).random(image.shape)
    return np.where(draw < share, 255 * (draw < share / 2), image).astype(np.uint8)


def gain_over_median(clean, noisy):
    return cv2.PSNR(clean, prpca(noisy)) - cv2.PSNR(clean, cv2.medianBlur(noisy, 3))


@pytest.mark.parametrize("gamma", [0, 0.05, 0.25])
def test_eq13_agrees_with_a_convex_solver_given_the_printed_objective(gamma):
    cp = pytest.importorskip("cvxpy")
    data, lam = np.random.default_rng(0).random((8, 12)), 1 / math.sqrt(12)
    clean, noise = cp.Variable(data.shape), cp.Variable(data.shape)
    patches = [clean[y : y + 2, x : x + 3] for y in range(0, 8, 2) for x in range(0, 12, 3)]
    cost = (
        cp.normNuc(clean) + lam * cp.sum(cp.abs(noise)) + gamma * sum(map(cp.sum_squares, patches))
    )
    cp.Problem(cp.Minimize(cost), [clean + noise == data]).solve(solver="SCS", eps=1e-8)
    np.testing.assert_allclose(solve_eq13(data, lam, gamma, 1e-7), clean.value, atol=1e-3)
    if gamma == 1 / math.ceil(math.sqrt(12)):
        np.testing.assert_allclose(prpca(data, "eq13"), clean.value, atol=5e-3)


def test_eq13_caps_a_flat_image_at_its_worked_value():
    # For A = a everywhere, 16 a + 256 (1 - a) / 4 + 256 a^2 / 4 is least at a = 3/8.
    flat = prpca(np.full((16, 16), 255, np.uint8), "eq13")
    assert flat.dtype == np.uint8 and (flat == round(255 * 3 / 8)).all()


@pytest.mark.parametrize("share", [0.02, 0.05])
def test_beats_the_median_on_bright_and_dark_particles(particles, share):
    for clean in (particles, 255 - particles):
        assert gain_over_median(clean, salt_and_pepper(clean, share)) > 2


def test_the_patches_restore_what_the_neighbours_cannot():
    stripes = np.tile(np.array([[80], [150]], np.uint8), (32, 64))  # the median inverts these
    noisy = stripes.copy()
    noisy[10, 20], noisy[41, 50] = 255, 0
    assert np.abs(prpca(noisy).astype(int) - stripes).max() < 15


def test_only_suspect_pixels_change(particles):
    noisy = salt_and_pepper(particles)
    changed = prpca(noisy) != noisy
    assert changed.any() and not (changed & ~suspect_impulses(noisy)).any()


@pytest.mark.parametrize("side", [2, 3, 5])
def test_the_smallest_particles_survive(side):
    image = np.full((64, 64), 50, np.uint8)
    image[10 : 10 + side, 20 : 20 + side], image[40 : 40 + side, 33 : 33 + side] = 255, 0
    np.testing.assert_array_equal(prpca(image), image)


@pytest.mark.parametrize(
    ("dtype", "gain"), [(np.uint16, 257), (np.uint16, 16), (np.float32, 1 / 255), (np.float64, 3.5)]
)
def test_every_depth_gives_the_same_picture(particles, dtype, gain):
    noisy = salt_and_pepper(particles)
    deep = noisy.astype(dtype) * dtype(gain)
    result = prpca(deep)
    assert result.dtype == dtype and deep.min() <= result.min() and result.max() <= deep.max()
    np.testing.assert_allclose(result / gain, prpca(noisy), atol=0.6)


@pytest.mark.parametrize("reading", ["patches", "eq13"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 2), (17, 17), (3, 130)])
def test_tiny_and_constant_images(shape, reading):
    image = np.random.default_rng(0).random(shape, np.float32)
    result = prpca(image, reading)
    assert result.shape == shape and np.isfinite(result).all()
    assert not prpca(np.zeros(shape), reading).any()
    assert (prpca(np.full(shape, 7, np.uint8)) == 7).all()


def test_tiles_leave_no_seams(particles, monkeypatch):
    noisy = salt_and_pepper(particles)[:128, :192]
    whole = prpca(noisy)
    monkeypatch.setattr(halos, "_TILE", 64)
    np.testing.assert_array_equal(prpca(noisy), whole)


def test_eq13_refuses_an_image_that_would_take_hours():
    with pytest.raises(InputError, match="at most 2048"):
        prpca(np.zeros((3000, 3000), np.uint8), "eq13")


@pytest.mark.parametrize("name", ["800C-85H-Q-1.png", "800C-8H-Q-4.png", "970C-5M-Q-4.png"])
def test_real_carbides_lose_their_noise_and_keep_their_contrast(real_data, name):
    clean = read_image(real_data / "carbides/images" / name)
    inside = read_raw(real_data / "carbides/labels" / name)[0] == 1
    after, before = (x[inside].mean() - x[~inside].mean() for x in (prpca(clean), clean))
    assert after / before > 0.97
    assert gain_over_median(clean, salt_and_pepper(clean)) > 2
