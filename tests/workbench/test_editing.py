import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.tasks import Boxes, Instances, Masks
from mmmetallo.workbench.editing import TOOLS
from mmmetallo.workbench.gesture import Gesture
from mmmetallo.workbench.learning import where_to_paint


def edit(found, tool, points, **more):
    return TOOLS[found.task][tool](found, Gesture.of(points, **more))


def areas(found):
    return sorted(np.bincount(found.ids.ravel())[1:].tolist())


@pytest.fixture
def grains():
    """Three upright stripes of 10 by 20 pixels."""
    return Instances(np.tile(np.repeat(np.int32([1, 2, 3]), 10), (20, 1)), np.zeros(3, int))


def test_a_split_grain_loses_no_pixel_and_spares_those_that_are_only_grazed(grains):
    parted = edit(grains, "split", [[7, 5], [22, 5]])
    assert areas(parted) in ([50, 150, 200, 200], [60, 140, 200, 200])
    with pytest.raises(InputError, match="right across"):
        edit(grains, "split", [[12, 5], [17, 5]])


def test_grains_are_joined_removed_and_extended(grains):
    assert areas(edit(grains, "join", [[5, 5], [15, 5]])) == [200, 400]
    assert areas(edit(grains, "remove", [[15, 5]])) == [200, 200]
    assert areas(edit(grains, "brush", [[5, 5], [14.5, 5]], index=1)) == [195, 200, 205]
    assert areas(grains) == [200] * 3


def test_joining_in_a_mask_removes_the_whole_line_between_the_two_and_no_other():
    mask = np.ones((20, 30), np.uint8)
    mask[:, 9:11] = mask[:, 20:22] = 0
    joined = edit(Masks(mask), "join", [[5, 5], [15, 5]]).mask
    assert joined[:, :20].all()
    assert not joined[:, 20:22].any()


def test_a_slanting_cut_parts_a_particle():
    parted = edit(Masks(np.ones((20, 20), np.uint8)), "split", [[-1, -1], [21, 21]])
    assert len(parted.measure(0, (20, 20), None).objects["weight"]) == 2


def test_a_box_is_added_and_the_smallest_under_a_click_removed():
    found = edit(Boxes.nothing((50, 50)), "box", [[40, 40], [0, 0]], index=1)
    found = edit(found, "box", [[10, 10], [20, 25]], index=2)
    assert found.box_classes.tolist() == [0, 1]
    assert edit(found, "remove", [[15, 15]]).boxes.tolist() == [[0, 0, 40, 40]]


def test_the_hint_is_at_a_doubtful_patch_without_a_stroke_and_not_at_an_outline():
    doubt, strokes = np.zeros((200, 300), np.uint8), np.full((200, 300), 255, np.uint8)
    doubt[:, 20] = 255
    assert where_to_paint(doubt, strokes) is None
    doubt[40:60, 90:110], doubt[140:160, 240:260] = 250, 150
    assert where_to_paint(doubt, strokes) == pytest.approx([100, 50], abs=8)
    strokes[50, 90:110] = 0
    assert where_to_paint(doubt, strokes) == pytest.approx([250, 150], abs=8)
