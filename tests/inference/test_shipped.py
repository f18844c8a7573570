"""The model that `analyze` uses by default."""

from dataclasses import replace

import numpy as np
import pytest

from mmmetallo.cli import main
from mmmetallo.imaging import apply_chain, find_images, read_image
from mmmetallo.inference import load_model
from mmmetallo.ready import READY
from mmmetallo.synth import generate_carbides


@pytest.fixture(scope="module")
def model():
    return load_model("carbides")


def test_it_is_small_and_gives_credit(model):
    assert READY["carbides"].file.stat().st_size < 5e6
    assert "DeCost" in model.card.credit


def test_it_finds_generated_particles_of_either_polarity(model):
    pairs = [generate_carbides(np.random.default_rng(seed), 192) for seed in range(900, 906)]
    true = np.array([mask for _, mask in pairs]) > 0
    bright = np.array([model.predict(image, "bright").mask for image, _ in pairs]) > 0
    dark = np.array([model.predict(255 - image, "dark").mask for image, _ in pairs]) > 0
    assert (bright & true).sum() / (bright | true).sum() > 0.8
    assert np.array_equal(bright, dark)


@pytest.mark.parametrize("seed", [1104, 1162, 1278, 1571, 1826])
def test_the_texture_of_a_field_without_carbides_does_not_pass_for_them(model, seed):
    image, mask = generate_carbides(np.random.default_rng(seed), 256)
    found = model.predict(image)
    assert not mask.any()
    assert found.unfamiliar or found.mask.mean() < 0.003


def test_fields_without_carbides_stay_in_the_means(model):
    images = [generate_carbides(np.random.default_rng([32, n]), 256, 1)[0] for n in range(12)]
    without = replace(model, card=replace(model.card, empty_familiarity=None))
    assert sum(bool(without.predict(image).unfamiliar) for image in images) >= 4
    assert sum(bool(model.predict(image).unfamiliar) for image in images) <= 1
    stripes = np.tile(np.uint8([100] * 200 + [140] * 200), (400, 1))
    assert model.predict(stripes).unfamiliar


def test_it_finds_real_particles_that_a_border_cuts(model, real_data):
    image = read_image(real_data / "carbides/images/800C-85H-Q-1.png")
    labels = read_image(real_data / "carbides/labels/800C-85H-Q-1.png")
    window = np.s_[90:350, 110:500]
    found, true = model.predict(image[window]).mask > 0, labels[window] > 0
    rim = np.pad(np.zeros((256, 386), bool), 2, constant_values=True)
    assert found[true & rim].mean() > 0.8


@pytest.mark.parametrize(
    ("folder", "unfamiliar"),
    [("cast_iron", True), ("superalloy/test", True), ("carbides/images", False)],
)
def test_it_knows_what_it_was_not_made_for(model, real_data, folder, unfamiliar):
    image = read_image(find_images([real_data / folder])[0])
    assert bool(model.predict(image).unfamiliar) == unfamiliar


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("grains_etched/435Q-500/435Q_500_1.jpg", "is branched"),
        ("ferrite_pearlite/sae1020_1.png", "unsure of what it marked"),
    ],
)
def test_grain_boundaries_and_pearlite_do_not_pass_for_carbides(
    real_data, tmp_path, capsys, name, reason
):
    main(["analyze", str(real_data / name), "--out", str(tmp_path / "out")])
    said = capsys.readouterr()
    assert all(words in said.out + said.err for words in (reason, "try --model grains"))
    assert "Area fraction" not in said.out


def test_salt_and_pepper_hardly_changes_its_result(model):
    rng = np.random.default_rng(900)
    image, _ = generate_carbides(rng, 192)
    noisy = np.where(rng.random(image.shape) < 0.05, rng.choice([0, 255], image.shape), image)
    clean, found = (model.predict(each.astype(np.uint8), "bright").mask for each in (image, noisy))
    assert (clean & found).sum() / (clean | found).sum() > 0.95
    assert np.array_equal(apply_chain(image, model.card.preprocessing), image)
