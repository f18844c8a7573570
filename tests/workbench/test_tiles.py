import numpy as np
import pytest

from mmmetallo.analysis.sources import Observation
from mmmetallo.imaging import Picture, read_image
from mmmetallo.imaging.draw import class_colours, hatch, rgb_copy
from mmmetallo.tasks import Boxes, Instances, Masks
from mmmetallo.workbench.tiles import Overlay, Pyramid

IDS = np.zeros((600, 700), np.int32)
IDS[400:512, 100:512], IDS[512:560, 300:650], IDS[20:30, 512:530] = 1, 2, 3
MASKS, OBJECTS = Masks((IDS > 0).astype(np.uint8)), Instances(IDS, np.zeros(3, int))
CORNERS = np.array([[100.0, 400, 512, 512], [300, 512, 650, 560]])
BOXES = Boxes(CORNERS, np.zeros(2, int), np.ones(2))


@pytest.mark.parametrize(
    ("found", "level"),
    [(MASKS, -1), (MASKS, 0), (MASKS, 1), (OBJECTS, -1), (OBJECTS, 0), (BOXES, 0), (BOXES, 1)],
)
def test_an_overlays_tiles_join_without_seams(found, level):
    image = np.random.default_rng(0).integers(256, size=IDS.shape, dtype=np.uint8)
    valid = np.ones(IDS.shape, bool)
    valid[100:300, 450:600] = False
    overlay, zoom = Overlay(Observation(Picture(image, 0, valid), found)), 0.5**level
    plain = Pyramid(image).level(level)
    rows, columns = (range(-(-side // 512)) for side in plain.shape)
    tiles = [[rgb_copy(read_image(overlay.tile(level, x, y))) for x in columns] for y in rows]
    joined = np.vstack([np.hstack(row) for row in tiles])

    shown = np.ones(plain.shape, bool)
    shown[int(100 * zoom) : int(300 * zoom), int(450 * zoom) : int(600 * zoom)] = False
    np.testing.assert_array_equal(joined, hatch(found.draw(plain, zoom), shown))
    assert (joined[int(530 * zoom), int(650 * zoom) - 1] == class_colours(1)[0]).all()
