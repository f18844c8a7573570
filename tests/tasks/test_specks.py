import numpy as np

from mmmetallo.tasks.masks.specks import remove_specks, speck_areas


def test_the_limit_is_a_quarter_of_a_small_whole_particle_of_the_class():
    mask = np.zeros((60, 60), np.uint8)
    mask[5:15, 5:15] = mask[20:50, 20:50] = 1
    mask[:2, :2] = 1  # cut by the border
    mask[55:, :] = 2
    assert speck_areas([mask, np.zeros_like(mask)], classes=3) == (25, 0, 0)


def test_specks_join_their_surroundings_and_all_else_stays():
    expected = np.zeros((40, 40), np.uint8)
    expected[5:30, 5:30] = 2
    expected[33:38, 5:10] = 1  # at the limit
    expected[38:, 20:22] = 1  # cut by the border
    expected[35, 35] = 2  # of a class without a limit
    mask = expected.copy()
    mask[10:14, 10:16] = mask[2, 33:36] = 1
    remove_specks(mask, (25, 0))
    assert np.array_equal(mask, expected)
