"""A model sees objects at the size that it has learnt, by the field's scale or by their look."""

import cv2
import numpy as np
import pytest

from mmmetallo.inference import ModelCard, load_model
from mmmetallo.inference.scaling import at_scale
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.tasks.masks.magnification import find_scale


def discs(diameter):
    """Eight by eight, on a fifth of the field."""
    y, x = np.indices((16 * diameter,) * 2) % (2 * diameter) + 0.5 - diameter
    return (np.hypot(x, y) < diameter / 2) * np.uint8(255)


def small_things(tile, held=None):
    """Finds only bright things under 21 px across, as a network that has learnt no others."""
    grey = np.atleast_3d(tile)[..., 0]
    found = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((15, 15))).astype(np.float32)
    return {"logits": np.array([127.5 - found, found - 127.5])}


def bright_things(tile, held=None):
    return {"logits": np.array([127.5 - tile, tile - 127.5], np.float32)}


def model(**fields):
    return TiledModel(small_things, ModelCard("segmentation", ("carbide",), **fields), "", "")


def test_a_known_scale_brings_a_field_to_the_size_that_was_learnt():
    own, enlarged = model(pixel_sizes=(0.4, 0.5)), discs(48)
    assert own.predict(enlarged).mask.mean() < 0.05
    found = at_scale(own, 0.1).predict(enlarged)
    assert found.mask.mean() == pytest.approx(np.pi / 16, rel=0.05)
    assert found.unfamiliar is None


@pytest.mark.parametrize(
    ("um_per_px", "scale", "speck"),
    [(None, 0.5, 16), (0.45, 0.5, 16), (0.55, 0.5, 16), (0.2, 0.25, 64), (2.0, 2.0, 1)],
)
def test_the_nearest_learnt_size_is_taken_and_specks_follow(um_per_px, scale, speck):
    own = model(pixel_sizes=(0.4, 0.5), input_scale=0.5, speck_areas=(16,))
    card = at_scale(own, um_per_px).card
    assert (card.input_scale, card.speck_areas) == (scale, (speck,))


@pytest.mark.parametrize("um_per_px", [0.004, 4.0])
def test_a_field_too_far_from_that_size_is_unfamiliar(um_per_px):
    found = at_scale(model(pixel_sizes=(0.4, 0.4)), um_per_px).predict(discs(12))
    assert f"are {um_per_px:g} µm, too far from the 0.4 µm" in found.unfamiliar


def test_a_model_that_knows_no_scale_is_left_alone():
    for own in (model(), load_model("threshold")):
        assert at_scale(own, 0.1) is own


@pytest.mark.parametrize(
    ("diameter", "scale"), [(4, 2.0), (6, 1.33), (12, 1), (32, 0.5), (80, 0.2)]
)
def test_without_a_scale_the_particles_tell_it(diameter, scale):
    card = ModelCard("segmentation", ("carbide",), particle_diameters=(8, 16))
    assert find_scale(bright_things, discs(diameter), card) == pytest.approx(scale, rel=0.15)


def test_particles_too_large_to_be_seen_are_found_by_a_coarser_look():
    found = model(particle_diameters=(8, 16)).predict(discs(56))
    assert found.mask.mean() == pytest.approx(np.pi / 16, rel=0.05)


def test_a_field_with_next_to_nothing_keeps_its_scale():
    card = ModelCard("segmentation", ("carbide",), particle_diameters=(8, 16))
    assert find_scale(bright_things, np.pad(discs(2)[:4, :4], 100), card) == 1


@pytest.mark.parametrize("ends", [(1,), (2, 1), (0, 1), (1, float("inf"))])
def test_a_card_refuses_ends_that_make_no_range(ends):
    with pytest.raises(ValueError, match="the least and the greatest"):
        model(pixel_sizes=ends)
