import numpy as np

from mmmetallo.tasks import Masks, ModelCard
from mmmetallo.tasks.masks.clean_up import Example, choose_clean_up
from mmmetallo.tasks.masks.specks import remove_doubtful, remove_specks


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


def test_doubtful_islands_join_what_is_most_around_them():
    expected = np.zeros((100, 100), np.uint8)
    expected[:, :50] = 2  # doubtful, but too large for a speck
    expected[5:8, 70:74] = 1  # small, but sure
    confidence = np.where(expected == 1, 230, 140).astype(np.uint8)
    mask = expected.copy()
    mask[20:30, :4] = mask[40:50, 50:60] = mask[99, 99] = 1
    remove_doubtful(mask, confidence, (0.7, 0.7))
    assert np.array_equal(mask, expected)


def test_the_card_limits_the_mean_probability_over_the_views():
    image = np.zeros((64, 64), np.uint8)
    image[10:20, 10:20], image[40:50, 10:20] = 100, 120  # probabilities of 0.62 and 0.92

    def network(tile, held=None):
        return {"logits": np.stack([np.zeros(tile.shape), tile / 10 - 9.5]).astype(np.float32)}

    for limits, pixels in (((), 200), ((0.6,), 200), ((0.65,), 100), ((0.95,), 0)):
        card = ModelCard(Masks.task, ("a",), flips=("half_turn",), speck_confidences=limits)
        assert Masks.find(network, image, card).mask.sum() == pixels


def example(speck_confidence=None):
    """Eight particles of 100 pixels and, in the prediction, twelve specks of 16."""
    truth = np.zeros((120, 120), np.uint8)
    for x in range(10, 100, 24):
        truth[10:20, x : x + 10] = truth[30:40, x : x + 10] = 1
    mask, confidence = truth.copy(), np.full(truth.shape, 230, np.uint8)
    for x in range(5, 113, 9) if speck_confidence else ():
        mask[70:74, x : x + 4], confidence[70:74, x : x + 4] = 1, speck_confidence
    return Example(truth, mask, confidence)


def test_the_mildest_clean_up_that_makes_the_count_true_is_chosen():
    def chosen(example):
        fields = choose_clean_up([example], classes=1)
        return fields["speck_confidences"] + fields["speck_areas"]

    assert chosen(example()) == (0, 0)
    assert chosen(example(speck_confidence=158)) == (0.65, 0)
    assert chosen(example(speck_confidence=230)) == (0, 20)


def test_specks_where_nothing_is_labelled_take_no_part():
    truth, mask, confidence = example(speck_confidence=158)
    truth[60:] = 255
    fields = choose_clean_up([Example(truth, mask, confidence)], classes=2)
    assert fields == {"speck_confidences": (0, 0), "speck_areas": (0, 0)}
