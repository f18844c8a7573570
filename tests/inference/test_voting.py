import numpy as np
import pytest

from mmmetallo.inference import ModelCard
from mmmetallo.inference.boxes import tile_boxes
from mmmetallo.inference.tiling import Tile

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
