import cv2
import numpy as np
import pytest

from mmmetallo.inference import ModelCard
from mmmetallo.inference.tiled_model import TiledModel

GRAIN, BAND = 100, 200


def components(tile, held=None):
    """A perfect detector that, like a dense head, finds each object twice."""
    scores, boxes = [np.zeros((1, 2))], [np.zeros((1, 4))]
    for kind, level in enumerate([GRAIN, BAND]):
        stats = cv2.connectedComponentsWithStats((tile[..., 0] == level).view(np.uint8))[2][1:]
        corners = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        for score, shift in [(0.9, 0), (0.6, 0.01)]:
            scores.append(np.tile(np.eye(2)[kind] * score, (len(corners), 1)))
            boxes.append(corners + shift)
    return {"scores": np.vstack(scores).astype(np.float32), "boxes": np.vstack(boxes)}


def detect(objects, size, network=components, **fields):
    image = np.zeros(size, np.uint8)
    for left, top, right, bottom, kind in objects:
        image[top:bottom, left:right] = [GRAIN, BAND][kind]
    card = ModelCard("detection", ("grain", "band"), **{"tile_size": 256} | fields)
    found = TiledModel(network, card, "", "").predict(image)
    return sorted(map(tuple, np.column_stack([found.boxes, found.box_classes]).tolist()))


@pytest.mark.parametrize("tile_size", [256, 448, 4096])
def test_a_long_band_among_thousands_of_grains_is_one_band(tile_size):
    rows = [top for top in range(1, 680, 23) if not 300 < top < 390]
    objects = [(x, y, x + 20, y + 20, 0) for x in range(2, 2170, 23) for y in rows]
    objects.append((100, 325, 2100, 385, 1))
    assert detect(objects, (700, 2200), tile_size=tile_size) == sorted(objects)


def test_objects_larger_than_a_tile_are_whole_and_parallel_bands_stay_apart():
    objects = [(30, 40, 700, 500, 0), (720, 10, 750, 790, 1), (752, 10, 782, 790, 1)]
    objects += [(10, 600, 300, 630, 1), (303, 600, 690, 630, 1)]
    assert detect(objects, (800, 800)) == sorted(objects)


@pytest.mark.parametrize("tile_size", [256, 1024])
def test_a_band_found_in_overlapping_pieces_is_one_band(tile_size):
    def short_sighted(tile, held=None):
        starts = np.arange(0, tile.shape[1] - 50, 100)
        boxes = np.array([[x, 20, x + 130, 40] for x in starts], float)
        return {"scores": np.tile(np.float32([0, 0.8]), (len(boxes), 1)), "boxes": boxes}

    band = [(0, 20, 896, 40, 1)]
    assert detect(band, (64, 896), short_sighted, tile_size=tile_size) == band
    assert len(detect(band, (64, 896), short_sighted, tile_size=2048)) == 9  # it knows such lengths
    assert detect([], (64, 896), short_sighted) == []  # a blank image holds nothing


def test_boxes_return_to_full_resolution():
    objects = [(40, 60, 900, 100, 1), (500, 500, 540, 560, 0)]
    assert detect(objects, (700, 1000), input_scale=0.5) == objects


@pytest.mark.parametrize("size", [(17, 17), (600, 600)])
def test_nothing_found(size):
    assert detect([], size) == []
    assert detect([(2, 2, 9, 9, 0)], size, score_threshold=0.95) == []
