import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmmetallo.imaging.tiling import plan_tiles, sample_of
from mmmetallo.inference import ModelCard
from mmmetallo.inference.tiled_model import TiledModel


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 1500), st.integers(1, 1500), st.sampled_from([(128, 32), (416, 96)]))
def test_cores_cover_each_pixel_once_with_a_margin(height, width, layout):
    size, margin = layout
    covered = np.zeros((height, width), np.uint8)
    for row in plan_tiles(height, width, size, margin):
        for tile in row:
            left, top, right, bottom = tile.core
            covered[top:bottom, left:right] += 1
            assert max(tile.cut(covered).shape) <= size
            assert tile.window[0] % 32 == tile.window[1] % 32 == 0
            assert tile.window[:2] == (max(left - margin, 0), max(top - margin, 0))
    assert (covered == 1).all()


@pytest.mark.parametrize(
    ("size", "sampled"),
    [((900, 1100), (900, 1100)), ((3000, 2000), (672, 672)), ((40, 50_000), (40, 672))],
)
def test_a_sample_is_bounded(size, sampled):
    assert sample_of(np.zeros(size, np.uint8)).shape == sampled


def nearest_level(tile, held=None):
    """Three classes from a blurred tile, so that a pixel depends on its neighbours."""
    blurred = cv2.blur(tile[..., 0].astype(np.float32), (9, 9))
    return {"logits": -abs(blurred - np.float32([100.3, 127.4, 150.1])[:, None, None])}


def segment(image, network=nearest_level, **fields):
    card = ModelCard("segmentation", ("a", "b"), tile_margin=32, **fields)
    return TiledModel(network, card, "", "").predict(image).mask


@pytest.fixture
def noise():
    return cv2.resize(np.random.default_rng(0).integers(0, 256, (90, 120), np.uint8), (601, 453))


def test_tiles_leave_no_seams(noise):
    expected = nearest_level(noise[..., None])["logits"].argmax(0)
    np.testing.assert_array_equal(segment(noise, tile_size=128), expected)


@pytest.mark.parametrize("scale", [0.37, 0.5, 2])
def test_scaled_logits_return_to_full_resolution(noise, scale):
    size = [int(length * scale + 0.5) for length in (601, 453)]
    seen = cv2.resize(noise, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    logits = [cv2.resize(plane, (601, 453)) for plane in nearest_level(seen[..., None])["logits"]]
    mask = segment(noise, tile_size=128, input_scale=scale)
    assert (mask == np.argmax(logits, 0)).mean() > 0.995  # OpenCV 4 warps in steps of 1/32 px


def test_flips_cancel_a_one_sided_bias():
    def leaning(tile, held=None):
        bias = np.linspace(-200, 200, tile.shape[1], dtype=np.float32)
        return {"logits": np.array([np.full(tile.shape[:2], 50), tile[..., 0] + bias], np.float32)}

    image = np.zeros((20, 30), np.uint8)
    image[5:9, 2:6] = 100
    assert (segment(image, leaning) != (image > 0)).any()
    np.testing.assert_array_equal(segment(image, leaning, flips=("horizontal",)), image > 0)


def test_the_cards_preprocessing_is_applied():
    red = np.full((8, 8, 3), (255, 73, 73), np.uint8)  # whose luma is 127
    red[0, 0, 1] = 70  # not blank
    assert segment(red).min() == 2
    assert segment(red, preprocessing=[{"name": "grey"}]).max() == 1
