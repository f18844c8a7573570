import numpy as np
import pytest

from mmmetallo.tasks.masks.scores import confusion_matrix, score_masks


def test_scores_leave_out_ignored_pixels_and_absent_classes():
    true = np.array([[0, 0, 1, 1, 1, 255]], np.uint8)
    predicted = np.array([[0, 1, 1, 1, 1, 2]], np.uint8)
    confusion = confusion_matrix(predicted, true, 3)
    assert confusion.tolist() == [[1, 1, 0], [0, 3, 0], [0, 0, 0]]
    scores = score_masks([confusion], "abc")
    np.testing.assert_allclose(
        [own["IoU"] for own in scores["classes"].values()], [1 / 2, 3 / 4, np.nan]
    )
    np.testing.assert_allclose(
        [own["Dice"] for own in scores["classes"].values()], [2 / 3, 6 / 7, np.nan]
    )
    assert scores["accuracy"] == 0.8


def test_a_class_out_of_range_is_not_counted_as_another():
    with pytest.raises(ValueError, match="class 2"):
        confusion_matrix(np.array([2]), np.array([0]), 2)
