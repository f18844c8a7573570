"""The shipped models for numbered objects, on images of another making than their training's."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial import cKDTree

from mmmetallo import analyze
from mmmetallo.imaging import find_specimen, read_image, write_image
from mmmetallo.inference import load_model
from mmmetallo.ready import READY
from mmmetallo.synth.polycrystal import find_boundaries
from mmmetallo.synth.textures import blur
from mmmetallo.tasks import Instances
from mmmetallo.tasks.instances.scores import match_objects, score_objects


@pytest.fixture(scope="module")
def grains():
    return load_model("grains")


def voronoi(pitch, count=8):
    """Dark lines between count x count cells."""
    rng = np.random.default_rng(0)
    seeds = (
        np.indices((count, count)).reshape(2, -1).T + rng.uniform(0.1, 0.9, (count**2, 2))
    ) * 40
    side = count * pitch
    coarse = min(side, 640)
    pixels = (np.indices((coarse, coarse)).reshape(2, -1).T + 0.5) * count * 40 / coarse
    ids = cKDTree(seeds).query(pixels)[1].reshape(coarse, coarse).astype(np.int32) + 1
    lines = (find_boundaries(ids).distance == 0).astype(np.float32)
    image = 210 - 220 * blur(lines, 0.7) + rng.normal(0, 4, ids.shape)
    ids = cv2.resize(ids, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(image.clip(0, 255).astype(np.uint8), (side, side)), ids


def jaccard(found, true):
    match = match_objects(found.ids, found.classes, true, np.zeros(true.max(), int), 1)
    return score_objects([match], ["object"])["Jaccard"]


@pytest.mark.parametrize(("name", "author"), [("grains", "Warren"), ("particles", "Cohn")])
def test_they_are_small_and_give_credit(name, author):
    assert READY[name].file.stat().st_size < 5e6
    assert author in load_model(name).card.credit


@pytest.mark.parametrize(("pitch", "bright"), [(15, False), (60, True), (360, False)])
def test_grains_are_found_at_any_size_with_dark_or_bright_lines(grains, pitch, bright):
    image, ids = voronoi(pitch)
    found = grains.predict(255 - image if bright else image)
    assert jaccard(found, ids) > 0.9
    assert found.unfamiliar is None


def test_resin_beside_the_specimen_does_not_make_its_grains_unfamiliar(grains):
    image, ids = voronoi(30)
    mounted, true = (np.pad(each, ((0, 0), (0, 720))) for each in (image, ids))
    found = grains.predict(mounted, valid=true > 0)
    assert found.unfamiliar is None
    assert jaccard(found, true) > 0.9


def test_analyze_gives_the_grain_size_unasked(tmp_path):
    write_image(tmp_path / "field.png", voronoi(40)[0])
    fields = analyze(tmp_path, model="grains", pixel_size=1).fields
    # 64 whole grains in 0.1024 mm² are G 6.3; counting those at the border as halves gives 5.9.
    assert fields["grain_size_planimetric"][0] == pytest.approx(5.95, abs=0.1)


def test_what_shows_no_grains_is_unfamiliar(grains):
    noise = np.random.default_rng(0).normal(150, 6, (300, 300)).astype(np.uint8)
    assert grains.predict(noise).unfamiliar
    for x, y in np.random.default_rng(0).integers(300, size=(25, 2)).tolist():
        cv2.circle(noise, (x, y), 4, 30, -1)
    assert grains.predict(noise).unfamiliar


def test_a_real_steel_has_one_grain_size_at_two_magnifications(grains, real_data):
    low, high = (
        grains.predict(read_image(real_data / f"grains_etched/435Q-{times}/435Q_{times}_1.jpg"))
        for times in (500, 1000)
    )
    assert low.ids.max() / high.ids.max() == pytest.approx(4, rel=0.2)


@pytest.mark.parametrize(("radius", "ground", "grey"), [(20, 30, 200), (50, 220, 60)])
def test_touching_discs_are_parted_and_keep_their_size(radius, ground, grey):
    ids = np.zeros((12 * radius, 14 * radius), np.int32)
    for row, column in np.ndindex(3, 5):
        centre = int((2.5 + 1.9 * column) * radius), int((2.5 + 3.2 * row) * radius)
        cv2.circle(ids, centre, radius, int(ids.max()) + 1, -1)
    image = blur(np.where(ids > 0, grey, ground).astype(np.float32), 0.8)
    image += np.random.default_rng(0).normal(0, 4, ids.shape)
    found = load_model("particles").predict(image.clip(0, 255).astype(np.uint8))
    assert jaccard(found, ids) == 1
    assert (found.ids > 0).sum() == pytest.approx((ids > 0).sum(), rel=0.04)


def test_the_ground_around_a_heap_of_powder_is_no_resin(tmp_path):
    image = np.full((400, 400), 35, np.uint8)
    for row, column in np.ndindex(7, 7):
        cv2.circle(image, (68 + 44 * column, 68 + 44 * row), 22, 190, -1)
        cv2.circle(image, (68 + 44 * column, 68 + 44 * row), 22, 110, 1)
    image = blur(image.astype(np.float32), 0.8) + np.random.default_rng(0).normal(0, 4, (400, 400))
    write_image(tmp_path / "heap.png", image.astype(np.uint8))
    assert find_specimen(read_image(tmp_path / "heap.png")).mean() < 0.7
    fields = analyze(tmp_path / "heap.png", model="particles").fields
    assert fields["count"] == pytest.approx([49])
    within_the_rims = 49 * np.pi * 21.5**2 / 400**2
    assert fields["area_fraction"] == pytest.approx([within_the_rims], rel=0.03)


def test_grains_keep_their_resin_out():
    filled = Instances(np.ones((8, 8), np.int32), np.zeros(1, int))
    assert filled.is_heap(np.ones((8, 8), bool), ["particle"])
    assert not filled.is_heap(np.ones((8, 8), bool), ["grain"])


def test_fines_between_large_particles_are_found_at_a_finer_look():
    ids = np.zeros((600, 900), np.int32)
    for row, column in np.ndindex(3, 4):
        for shift, radius in ((110, 75), (195, 5)):
            centre = shift + 200 * column, shift + 180 * row
            cv2.circle(ids, centre, radius, int(ids.max()) + 1, -1)
    image = blur(np.where(ids > 0, 190, 30).astype(np.float32), 0.8)
    image = (image + np.random.default_rng(0).normal(0, 4, ids.shape)).astype(np.uint8)
    model = load_model("particles")
    once = replace(model, card=replace(model.card, finer_look=1))
    assert jaccard(once.predict(image), ids) < 0.7
    assert jaccard(model.predict(image), ids) == 1
