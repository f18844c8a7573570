import cv2
import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.imaging import read_image
from mmmetallo.inference import load_model
from mmmetallo.inference.polarity import settle_polarity

predict = load_model("threshold").predict


def discs(radius, pitch, size=300):
    ys, xs = np.indices((size, size)) % pitch - pitch // 2
    return xs**2 + ys**2 <= radius**2


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize(("radius", "pitch"), [(3, 20), (13, 30), (60, 300), (4, 300)])
@pytest.mark.parametrize(("polarity", "levels"), [("bright", (60, 200)), ("dark", (255, 0))])
def test_clean_discs_are_exact_even_where_they_cover_most(radius, pitch, polarity, levels):
    truth = discs(radius, pitch)
    found = predict(np.choose(truth, levels).astype(np.uint8))
    assert (found.polarity, found.unfamiliar) == (polarity, None)
    np.testing.assert_array_equal(found.mask, truth)


@pytest.mark.parametrize(("radius", "pitch"), [(9, 40), (9, 300)])
def test_uneven_light_and_noise(radius, pitch):
    truth = discs(radius, pitch)
    noise = np.random.default_rng(0).normal(0, 12, truth.shape)
    image = (np.linspace(40, 160, 300) + 60 * truth + noise).clip(0, 255).astype(np.uint8)
    assert iou(predict(image).mask > 0, truth) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (17, 17), (200, 300), (3, 900)])
@pytest.mark.parametrize("noise", [0, 2, 30])
def test_no_particles_in_a_blank_field(size, noise):
    image = np.random.default_rng(0).normal(120, noise, size).clip(0, 255).astype(np.uint8)
    np.testing.assert_array_equal(predict(image).mask, np.zeros(size))


def test_a_texture_without_two_levels_is_flagged():
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 250, (300, 300)), (0, 0), 3)
    assert "two groups" in predict(texture.astype(np.uint8)).unfamiliar


def test_the_user_overrides_the_polarity():
    truth = discs(5, 20)
    image = (truth * 200).astype(np.uint8)
    np.testing.assert_array_equal(predict(image, "dark").mask, ~truth)
    with pytest.raises(InputError, match="auto, bright or dark"):
        predict(image, "light")


def test_of_straight_stripes_the_rarer_are_the_particles():
    stripes = np.tile(np.where(np.arange(200) % 20 < 4, 30, 220).astype(np.uint8), (200, 1))
    assert settle_polarity(stripes, "auto") == "dark"
    assert settle_polarity(255 - stripes, "auto") == "bright"


def test_polarity_of_real_micrographs(real_data):
    for pattern, expected in {"carbides/images/*": "bright", "cast_iron/*.JPG": "dark"}.items():
        images = [read_image(path) for path in real_data.glob(pattern)]
        assert {predict(image).polarity for image in images} == {expected}
        assert expected not in {predict(255 - image).polarity for image in images}
