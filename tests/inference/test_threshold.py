import cv2
import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.imaging import read_image
from mmmetallo.inference import load_model
from mmmetallo.inference.polarity import settle_polarity
from mmmetallo.inference.threshold import ThresholdModel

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


def polished(kind):
    """The grey levels that polishing adds to a field of 300 by 300."""
    rng = np.random.default_rng(1)

    def smooth(across, along):
        field = cv2.GaussianBlur(rng.normal(size=(300, 300)), (0, 0), across, sigmaY=along)
        return field / field.std()

    if kind == "scratches":
        marks = np.zeros((300, 300))
        for start, end in rng.integers(-100, 400, (40, 2, 2)).tolist():
            cv2.line(marks, start, end, rng.uniform(-40, -10))
        return cv2.GaussianBlur(marks, (0, 0), 0.8)
    return 7 * smooth(1, 2.5) * (np.exp(0.45 * smooth(15, 15)) if kind == "patches" else 1)


def photographed(levels, noise=3):
    grain = np.random.default_rng(0).normal(0, noise, levels.shape)
    return (levels + grain).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("particles", ["dark", "auto"])
@pytest.mark.parametrize("pitch", [100, 300, None])
@pytest.mark.parametrize("kind", ["texture", "patches", "scratches"])
def test_polishing_marks_are_not_particles(kind, pitch, particles):
    pores = discs(3, pitch) if pitch else np.zeros((300, 300), bool)
    found = predict(photographed(np.where(pores, 40, 180 + polished(kind))), particles)
    assert found.unfamiliar is None
    areas = cv2.connectedComponentsWithStats(found.mask)[2][1:, cv2.CC_STAT_AREA]
    assert np.count_nonzero(areas >= 10) == ((300 // pitch) ** 2 if pitch else 0)
    assert found.mask.sum() == pytest.approx(pores.sum(), rel=0.2)


@pytest.mark.parametrize(("contrast", "noise"), [(10, 2), (20, 6), (20, 14)])
@pytest.mark.parametrize("pitch", [25, 75])
def test_a_faint_phase_is_found(contrast, noise, pitch):
    truth = discs(8, pitch)
    found = predict(photographed(150 - contrast * truth, noise))
    assert (found.polarity, found.unfamiliar) == ("dark", None)
    assert iou(found.mask > 0, truth) > 0.75


@pytest.mark.parametrize("outside", [0, 255])
@pytest.mark.parametrize("shape", ["side", "ring", "scattered"])
def test_only_the_valid_area_is_fitted(outside, shape):
    ys, xs = np.indices((300, 300))
    valid = {
        "side": xs > 170,
        "ring": abs(np.hypot(xs - 150, ys - 150) - 100) < 40,
        "scattered": ~discs(6, 19),
    }[shape]
    truth = discs(6, 30)
    image = photographed(np.where(valid, 150 + xs / 10 - 35 * truth, outside))
    found = predict(image, "auto", valid)
    assert found.polarity == "dark"
    assert iou(found.mask > 0, truth & valid) > 0.9


def test_the_user_sets_the_level():
    image = np.uint8([[10, 100, 101, 200]]).repeat(20, axis=0).repeat(20, axis=1)
    model = ThresholdModel(level=100)
    assert model.predict(image, "dark").mask[0, ::20].tolist() == [1, 1, 0, 0]
    assert model.predict(image, "bright").mask[0, ::20].tolist() == [0, 0, 1, 1]
    assert len({ThresholdModel(level).sha256 for level in (None, 100, 101)}) == 3
    with pytest.raises(InputError, match="0 to 255"):
        ThresholdModel(level=300)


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
