import cv2
import numpy as np
import pytest

from mmmetallo.synth import generate_carbides, generate_phases
from mmmetallo.synth.phases import lay_out


@pytest.fixture(scope="module")
def carbides():
    return [generate_carbides(np.random.default_rng(seed), 160) for seed in range(60)]


def test_carbides_range_from_none_to_dense(carbides):
    fractions = [mask.mean() for _, mask in carbides]
    assert min(fractions) == 0
    assert 0.3 < max(fractions) < 0.65


def test_carbides_are_brighter_and_labelled_up_to_the_border(carbides):
    assert all(im[m == 1].mean() > im[m == 0].mean() for im, m in carbides if m.mean() > 0.05)
    masks = np.array([mask for _, mask in carbides])
    border = np.mean([masks[:, 0], masks[:, -1], masks[..., 0], masks[..., -1]])
    assert border == pytest.approx(masks.mean(), rel=0.25)


def test_otsu_does_not_solve_the_carbides(carbides):
    pairs = [(cv2.threshold(im, 0, 1, cv2.THRESH_OTSU)[1], mask) for im, mask in carbides]
    assert np.mean([(found & mask).sum() / (found | mask).sum() for found, mask in pairs]) < 0.7


def test_phases_take_the_shares_of_the_papers_table_3():
    maps = [lay_out(np.random.default_rng(seed), 224)[1] for seed in range(200)]
    shares = np.bincount(np.ravel(maps)) / np.size(maps)
    assert shares[[0, 1, 4]] == pytest.approx([0.418, 0.2443, 0.2758], abs=0.025)
    assert shares[[2, 3]] == pytest.approx([0.0453, 0.0166], rel=0.3)


def test_each_object_has_its_tight_box_and_its_phase():
    cells, phases, boxes, classes = lay_out(np.random.default_rng(0), 224)
    for cell, box, phase in zip(np.unique(cells)[1:], boxes, classes, strict=True):
        ys, xs = np.nonzero(cells == cell)
        assert box.tolist() == [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]
        assert set(phases[ys, xs]) == {phase}
    image = generate_phases(np.random.default_rng(0), 224)[0]
    assert image[phases == 0].mean() > image[phases == 1].mean() + 50
