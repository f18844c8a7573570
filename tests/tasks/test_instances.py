import numpy as np
import pytest
from scipy import ndimage

from mmmetallo.imaging import stored
from mmmetallo.measure import measure_particles
from mmmetallo.measure.particles import measure_objects
from mmmetallo.measure.stereology import count_interceptions
from mmmetallo.tasks import Instances
from mmmetallo.tasks.instances.scores import match_objects, score_objects


def cells(seed, count=25, size=(90, 120)):
    """Voronoi cells, a few of them missing."""
    rng = np.random.default_rng(seed)
    seeds = np.zeros(size, np.int32)
    seeds[rng.integers(size[0], size=count), rng.integers(size[1], size=count)] = range(
        1, count + 1
    )
    nearest = ndimage.distance_transform_edt(
        seeds == 0, return_distances=False, return_indices=True
    )
    ids = seeds[tuple(nearest)]
    return ids * (ids % 7 != 0)


@pytest.mark.parametrize("seed", range(3))
def test_touching_objects_measure_as_each_would_alone(seed, monkeypatch):
    monkeypatch.setattr("mmmetallo.measure.runs.row_bands", lambda *_: stored.row_bands(90, 2**15))
    valid = np.ones((90, 120), bool)
    valid[:6] = False
    ids = cells(seed) * valid
    table = measure_objects(ids, valid)
    assert table["particle"].tolist() == np.unique(ids)[1:].tolist()
    for row, number in enumerate(table["particle"]):
        alone = measure_particles(ids == number, valid=valid)
        assert {key: table[key][row] for key in alone} == pytest.approx(
            {key: column.item() for key, column in alone.items()}
        )
    apart = [count_interceptions(ids == number, valid) for number in table["particle"]]
    assert count_interceptions(ids, valid) == tuple(np.sum(apart, axis=0))


def test_an_empty_field_has_no_objects():
    found = Instances.nothing((20, 30))
    assert len(found.measure(0, (20, 30), None).objects["area_px"]) == 0
    assert found.shapes(["grain"]) == []
    assert not found.draw(np.zeros((20, 30), np.uint8)).any()


def test_scores_count_matches_splits_and_wrong_classes():
    true = np.array([[1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 0, 4]])
    found = np.array([[1, 1, 1, 0, 2, 2, 3, 3, 4, 4, 0, 5]])
    classes, true_classes = np.array([0, 0, 0, 1, 0]), np.array([0, 0, 0, 0])
    valid = np.arange(12)[None] < 11
    matches = match_objects(found, classes, true, true_classes, 2, valid)
    assert matches.T.tolist() == [[1, 3, 3, 0.75], [0, 1, 0, 0]]
    first = score_objects([matches], "ab")["classes"]["a"]
    assert (first["Jaccard"], first["F1"], first["PQ"]) == (1 / 5, 1 / 3, 1 / 4)
    assert first["count_error"] == 0


def test_objects_are_coloured_by_size():
    ids = np.ones((40, 100), np.int32)
    ids[:, 80:] = 2
    ids[:12, 88:] = 3
    picture = Instances(ids, np.zeros(3, int)).draw(np.full((40, 100), 128, np.uint8)).astype(int)
    redness = picture[..., 0] - picture[..., 2]
    assert redness[20, 40] > redness[30, 90] > redness[5, 95] and redness[5, 95] < 0
