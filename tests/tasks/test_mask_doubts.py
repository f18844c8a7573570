import numpy as np
import pytest

from mmmetallo.tasks import ModelCard
from mmmetallo.tasks.masks.doubts import doubt


def cross():
    """Its outline holds 150 square pixels, and its hull 796: a solidity of 0.19."""
    mask = np.zeros((100, 100), np.uint8)
    mask[49:52, 31:70] = mask[31:70, 49:52] = 1
    return mask


@pytest.mark.parametrize(("least", "is_doubted"), [(0, False), (0.15, False), (0.2, True)])
def test_a_branched_region_is_doubted_below_the_least_solidity(least, is_doubted):
    card = ModelCard("segmentation", ("carbide",), least_solidity=least)
    assert bool(doubt(cross(), None, card)) == is_doubted


def test_compact_regions_and_lone_pixels_are_not_branched():
    card = ModelCard("segmentation", ("carbide",), least_solidity=0.9)
    mask = np.zeros((100, 100), np.uint8)
    mask[::5, ::5] = 1
    assert doubt(mask, None, card) is None
    mask[22:39, 22:49] = 1
    assert doubt(mask, None, card) is None


def test_a_region_is_large_by_its_share_of_the_specimen_and_not_of_the_resin():
    card = ModelCard("segmentation", ("carbide",), largest_share=0.2)
    mask, valid = np.zeros((100, 100), np.uint8), np.zeros((100, 100), bool)
    mask[:30, :30] = valid[:30] = 1
    assert doubt(mask, None, card) is None
    assert "far larger" in doubt(mask, None, card, valid)
