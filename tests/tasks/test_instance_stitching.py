"""From maps to objects, with networks that read the right answer off their input."""

import tracemalloc

import cv2
import numpy as np
import pytest

from mmmetallo.measure import measure_particles
from mmmetallo.synth.polycrystal import grow_grains
from mmmetallo.tasks import ModelCard
from mmmetallo.tasks.instances import hills
from mmmetallo.tasks.instances.doubts import doubt
from mmmetallo.tasks.instances.enlarging import resample_ids
from mmmetallo.tasks.instances.magnification import Sight, find_scale
from mmmetallo.tasks.instances.maps import boundary_map, depth_map, diameter_of, maps_of
from mmmetallo.tasks.instances.stitching import find_objects, objects_in

SMALL_TILES = {"tile_size": 128, "tile_margin": 32}


def card(**fields):
    return ModelCard("instances", ("dark", "bright"), **fields)


def same_partition(one, other):
    pairs = np.unique(np.stack([one.ravel(), other.ravel()]), axis=1)
    return pairs.shape[1] == len(np.unique(one)) == len(np.unique(other))


def numbered_by_grey(tile, held=None):
    """Each grey level is an object, and those from 128 are of the second class."""
    ids = tile.astype(np.int32)
    maps = maps_of(ids, np.arange(1, 256) // 128, 2)
    maps[-1] = depth_map(ids, boundary_map(ids))
    return {"logits": maps}


def parted_by_lines(tile, held=None):
    is_line = tile < 200
    ids = cv2.connectedComponents((~is_line).view(np.uint8), connectivity=4)[1]
    depth = depth_map(ids, is_line)
    return {"logits": np.array([0 * depth, 1 + 0 * depth, is_line, depth], np.float32)}


def discs(centres, radius, size):
    ids = np.zeros(size, np.uint8)
    for number, centre in centres.items():
        cv2.circle(ids, centre, radius, number, -1)
    return ids


def test_the_targets_of_two_objects_beside_unlabelled_pixels():
    ids = np.repeat([[0, 0, 1, 1, 1, 1, 1, 2, 2, 2, -1]], 3, axis=0)
    boundary = boundary_map(ids)
    assert boundary[1].tolist() == [0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0]
    assert depth_map(ids, boundary)[1] == pytest.approx(
        [0, 0, 0.2, 0.6, 1, 0.6, 0.2, 1 / 3, 1, 1, 0]
    )


def test_the_diameter_of_discs():
    assert diameter_of(discs({1: (30, 30), 2: (90, 40)}, 20, (80, 130))) == pytest.approx(40, abs=1)


@pytest.mark.parametrize(
    ("prominence", "lowest", "expected"),
    [(30, 0, "11222203"), (31, 0, "11111102"), (30, 95, "11111100")],
)
def test_a_summit_is_a_hill_if_it_stands_high_enough_above_its_pass(prominence, lowest, expected):
    height = np.array([[50, 90, 60, 100, 80, 85, 0, 5]], np.uint8)
    found = "".join(map(str, hills.number_hills(height, prominence, lowest)[0]))
    assert found[:2] + found[3:] == expected[:2] + expected[3:]


def test_hills_do_not_depend_on_the_tiles(monkeypatch):
    noise = np.random.default_rng(0).standard_normal((200, 260))
    height = (128 + 900 * cv2.GaussianBlur(noise, (0, 0), 4)).clip(0, 255).astype(np.uint8)
    whole = hills.number_hills(height, 25)
    monkeypatch.setattr(hills, "TILE_SIZE", 64)
    monkeypatch.setattr(hills, "STRIP_ROWS", 50)
    tiled = hills.number_hills(height, 25)
    assert tiled.max() == whole.max() > 50
    overlaps = np.histogram2d(whole.ravel(), tiled.ravel(), np.arange(whole.max() + 2))[0]
    assert overlaps.max(1).sum() > 0.97 * height.size  # level ground can go either way


@pytest.mark.parametrize("tiles", [{}, SMALL_TILES])
def test_touching_objects_stay_apart_and_long_ones_whole(tiles):
    image = discs({10: (80, 90), 20: (112, 96), 200: (98, 122)}, 20, (300, 700))
    image[200:290, 5:695] = 130
    ids, classes, reason = find_objects(numbered_by_grey, image, card(**tiles))
    assert same_partition(ids, image)
    assert np.array_equal(ids > 0, image > 0)
    assert np.array_equal(classes[ids[ids > 0] - 1], image[ids > 0] // 128)
    assert reason is None


@pytest.mark.parametrize(("prominence", "count"), [(52, 2), (255, 1)])
def test_the_card_says_how_deep_a_valley_parts_two_objects(prominence, count):
    image = discs({10: (50, 50), 20: (82, 50)}, 20, (100, 140))
    assert find_objects(numbered_by_grey, image, card(prominence=prominence))[0].max() == count


def test_the_maps_of_grains_give_the_grains_back():
    cells = grow_grains(np.random.default_rng(1), 200, 40)
    ids, _ = objects_in(numbered_by_grey(cells)["logits"])
    assert ids.max() == pytest.approx(cells.max(), abs=2)
    assert (boundary_map(ids) == boundary_map(cells)).mean() > 0.99


def test_a_detectors_sure_masks_are_joined_across_tiles():
    image = discs({1: (70, 90), 2: (100, 96), 3: (180, 60)}, 25, (200, 260))

    def detector(tile, held=None):
        scores, classes = np.array([0.9, 0.6, 0.2]), np.array([1, 0, 0])
        return {"ids": tile.astype(np.int32), "scores": scores, "classes": classes}

    ids, classes, _ = find_objects(detector, image, card(**SMALL_TILES))
    first, second = ids[90, 70], ids[96, 100]
    assert ids.max() == 2
    assert (ids != np.array([0, first, second, 0])[image]).sum() < 10  # where three outlines meet
    assert classes[[first - 1, second - 1]].tolist() == [1, 0]


def test_enlarged_objects_keep_their_place_size_and_roundness():
    small = discs({1: (20, 24)}, 14, (50, 60)).astype(np.int32)
    large = resample_ids(small + 1, (250, 300)) == 2
    assert large.sum() == pytest.approx(25 * small.sum(), rel=0.02)
    assert np.argwhere(large).mean(0) == pytest.approx([122, 102], abs=0.1)
    assert measure_particles(large)["circularity"][0] > 0.97


@pytest.mark.parametrize("side", [20, 60, 300])
def test_the_scale_is_found_for_squares_of_any_size(side):
    image = np.full((6 * side, 8 * side), 255, np.uint8)
    for offset in range(max(side // 20, 1)):
        image[offset::side] = image[:, offset::side] = 0
    scale, sight = find_scale(parted_by_lines, image, 40)
    assert scale * side == pytest.approx(42, rel=0.15)
    assert sight.clarity > 0.7


def test_memory_stays_within_a_few_bytes_a_pixel(monkeypatch):
    monkeypatch.setattr(hills, "TILE_SIZE", 128)
    image = np.kron(np.random.default_rng(0).integers(1, 255, (40, 4)), np.ones((100, 100)))
    image = image.astype(np.uint8)
    find_objects(numbered_by_grey, image[:64], card())  # so that no import is counted
    tracemalloc.start()
    find_objects(numbered_by_grey, image, card(tile_size=256, tile_margin=32))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 11 * image.size


@pytest.mark.parametrize(
    ("sight", "words"),
    [
        (Sight(0.5, 40, 0.3, 0.7, 50), "shows no grains"),
        (Sight(0.5, 40, 1, 0.2, 50), "clarity 0.20, where 0.35"),
        (Sight(2.5, 15, 1, 0.7, 50), "about 6 px"),
        (Sight(0.5, 40, 0.9, 0.7, 50), ""),
    ],
)
def test_doubts_about_grains(sight, words):
    reason = doubt(sight, card(least_clarity=0.35, space_filling=True))
    assert words in reason if words else reason is None
