from dataclasses import replace

import numpy as np
import pytest

from mmmetallo.imaging.tiling import Tile
from mmmetallo.tasks import Boxes, ModelCard
from mmmetallo.tasks.boxes.stitching import tile_boxes

TILE = Tile((0, 0, 64, 64), (0, 0, 64, 64))
CARD = ModelCard("detection", ("ferrite", "pearlite"), box_voting=True)
BOXES = np.array([[10, 10, 30, 30], [10, 10, 35, 30], [10, 10, 44, 30], [11, 10, 30, 30]])


def test_close_boxes_of_a_class_vote_by_their_squared_scores():
    scores = np.array([[0.8, 0], [0.4, 0], [0.7, 0], [0, 0.6]])  # the third is not close enough
    found = tile_boxes(TILE, scores, BOXES, CARD)
    assert found.boxes == pytest.approx(np.array([[10, 10, 31, 30], [11, 10, 30, 30]]))
    assert found.scores.tolist() == [0.8, 0.6]


def test_an_empty_tile_has_no_boxes():
    assert tile_boxes(TILE, np.zeros((4, 2)), BOXES, CARD).boxes.shape == (0, 4)


def test_a_box_is_scored_by_the_voters_that_its_size_should_have():
    card = replace(CARD, voter_spacings=(20,), score_threshold=0.45)  # 4 for a box of 20 px
    agreed, lone = [10, 10, 30, 30], [40, 40, 60, 60]
    scores = np.array([[0.9, 0], [0.6, 0], [0.6, 0], [0.6, 0], [0.3, 0]])
    found = tile_boxes(TILE, scores, np.array([lone, *[agreed] * 4]), card)
    assert found.boxes.tolist() == [lone, agreed]
    expected = [(0.9**3 / 4) ** (1 / 3), ((3 * 0.6**3 + 0.3**3) / 4) ** (1 / 3)]
    assert found.scores == pytest.approx(expected)
    scores[0] = 0.7, 0  # alone, that is under the threshold
    dense = {"scores": scores, "boxes": np.array([lone, *[agreed] * 4])}
    found = Boxes.find(lambda tile: dense, np.zeros((64, 64), np.uint8), card)
    assert (found.boxes.tolist(), found.weak.boxes.tolist()) == ([agreed], [lone])


def test_a_voter_counts_only_for_the_box_that_suppressed_it():
    first, between, last = [0, 0, 20, 10], [6, 0, 26, 10], [9, 0, 29, 10]
    scores = np.array([[0.9, 0], [0.8, 0], [0.7, 0]])
    found = tile_boxes(TILE, scores, np.array([first, between, last]), CARD)
    assert found.boxes.tolist() == [first, last]
