import cv2
import numpy as np
import pytest
from skimage.measure import label

from mmmetallo.cli import main
from mmmetallo.synth import generate_grains, generate_particles
from mmmetallo.synth.polycrystal import find_boundaries, grow_grains, twin_bands


@pytest.fixture(scope="module")
def grains():
    return [generate_grains(np.random.default_rng(seed), 128) for seed in range(60)]


@pytest.fixture(scope="module")
def particles():
    return [generate_particles(np.random.default_rng(seed), 128) for seed in range(30)]


def test_grains_fill_the_section_in_one_piece_each_and_have_the_size_asked_for():
    sections = [grow_grains(np.random.default_rng(seed), 256, 24) for seed in range(6)]
    for cells in sections:
        assert cells.min() == 1
        assert label(cells, connectivity=1).max() == cells.max() == len(np.unique(cells))
    diameters = [np.sqrt(4 / np.pi * cells.size / cells.max()) for cells in sections]
    assert np.median(diameters) == pytest.approx(24, rel=0.25)


def test_each_pixel_knows_its_nearest_boundary():
    cells = np.repeat([[1] * 4 + [2] * 6 + [3] * 4], 5, axis=0)
    distance, number = find_boundaries(cells)
    assert distance[2].tolist() == [4, 3, 2, 1, 0, 1, 2, 3, 2, 1, 0, 1, 2, 3]
    assert (number[2, :7].tolist(), number[2, 8:].tolist()) == ([0] * 7, [1] * 6)


def test_twins_lie_in_the_share_of_grains_asked_for():
    rng = np.random.default_rng(0)
    cells = grow_grains(rng, 400, 30)
    twinned = np.unique(cells[twin_bands(rng, cells, 30, 0.5)])
    assert len(twinned) / cells.max() == pytest.approx(0.42, abs=0.12)


def test_boundaries_are_mostly_dark_but_some_are_bright(grains):
    steps = []
    for image, ids in grains:
        if ids.max() > 3:
            on_line = find_boundaries(ids).distance == 0
            steps.append(image[on_line].mean() - image[~on_line].mean())
    assert np.mean(np.less(steps, -5)) > 0.5
    assert np.mean(np.greater(steps, 5)) > 0.04
    assert {image.ndim for image, _ in grains} == {2, 3}


def test_objects_are_numbered_without_gaps(grains, particles):
    for image, ids in grains + particles:
        assert (image.dtype, image.shape[:2]) == (np.uint8, ids.shape)
        assert np.unique(ids[ids > 0]).tolist() == list(range(1, ids.max() + 1))


def test_particles_touch_and_are_of_either_polarity(particles):
    assert sum(label(ids > 0).max() for _, ids in particles) < 0.6 * sum(
        ids.max() for _, ids in particles
    )
    is_bright = [im[ids > 0].mean() > im[ids == 0].mean() for im, ids in particles if ids.any()]
    assert 0.3 < np.mean(is_bright) < 0.85


@pytest.mark.parametrize(
    ("kind", "generate"), [("grains", generate_grains), ("particles", generate_particles)]
)
def test_the_command_writes_the_numbers_in_16_bits(tmp_path, kind, generate):
    assert main(["synth", kind, str(tmp_path), "--count", "3", "--size", "64"]) == 0
    stored = cv2.imread(str(tmp_path / "train/instances/generated_0_00000.png"), -1)
    assert stored.dtype == np.uint16
    assert np.array_equal(stored, generate(np.random.default_rng([0, 0]), 64)[1])
