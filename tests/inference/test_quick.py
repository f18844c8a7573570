import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.files import file_digest
from mmmetallo.imaging import read_image
from mmmetallo.inference import load_model
from mmmetallo.inference.quick import Features, features, fit, maps
from mmmetallo.inference.quick.refining import refined_mask

STORED = Path(__file__).parents[1] / "stored" / "0.2.0-quick"


def field(seed, share=0.3, colours=(170, 100), size=(160, 192)):
    """Blobs of a second phase, and their mask."""
    rng = np.random.default_rng(seed)
    relief = cv2.GaussianBlur(rng.normal(size=size), (0, 0), 8)
    true = (relief > np.quantile(relief, 1 - share)).astype(np.uint8)
    clean = cv2.GaussianBlur(np.array(colours, float)[true], (0, 0), 1)
    return rng.normal(clean, 6).astype(np.uint8), true


def strokes_on(true, every=(24, 24)):
    """Level lines on each class, so many rows apart, that keep clear of the outlines."""
    strokes, rows = np.full_like(true, 255), np.arange(len(true))[:, None]
    for index, step in enumerate(every):
        inside = cv2.erode((true == index).astype(np.uint8), np.ones((5, 5))) > 0
        strokes[inside & (rows % step < 3)] = index
    return strokes


def taught(every=(24, 24), **options):
    image, true = field(0, **options)
    return fit([Features(image).examples(strokes_on(true, every))], ["pearlite"], "ferrite")


@pytest.fixture(scope="module")
def model():
    return taught()


@pytest.mark.parametrize("share", [0.05, 0.3, 0.8])
def test_other_fields_are_measured_whatever_their_fraction(model, share):
    image, true = field(1, share)
    mask = model.predict(image).mask
    assert (mask == true).mean() > 0.97
    assert mask.mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("gain", "offset"), [(0.5, 0), (1, 60), (1.4, -70)])
def test_exposure_changes_nothing(model, gain, offset):
    image, _ = field(1)
    changed = (image * float(gain) + offset).clip(0, 255).astype(np.uint8)
    assert (model.predict(changed).mask == model.predict(image).mask).mean() > 0.995


def test_painting_more_of_a_class_does_not_enlarge_it():
    image, _ = field(1)
    one, other = (taught(every).predict(image).mask.mean() for every in ((3, 48), (48, 3)))
    assert one == pytest.approx(other, abs=0.01)


def test_phases_of_one_grey_are_told_apart_by_colour():
    colours = (150, 110, 100), (100, 135, 125)
    image, true = field(1, colours=colours)
    assert (taught(colours=colours).predict(image).mask == true).mean() > 0.97


@pytest.mark.parametrize("index", [0, 1])
def test_a_field_of_one_phase_stays_whole_and_is_flagged(model, index):
    found = model.predict(field(1, colours=[(170, 100)[index]] * 2)[0])
    assert (found.mask == index).all()
    assert "only one phase" in found.unfamiliar


def test_only_another_structure_is_unfamiliar(model):
    assert model.predict(field(1)[0]).unfamiliar is None
    fine, _ = field(1, size=(960, 1152))
    assert "training images" in model.predict(fine[::6, ::6]).unfamiliar


def test_what_is_not_valid_neither_is_found_nor_sets_the_exposure(model):
    image, true = field(1)
    valid = np.ones(image.shape, bool)
    image[:, 140:], valid[:, 140:] = 0, False
    mask = model.predict(image, valid=valid).mask
    assert not mask[~valid].any()
    assert (mask == true)[:, :130].mean() > 0.97


def test_tiles_and_boxes_give_the_mask_of_the_whole(model, monkeypatch):
    image, true = field(2, size=(100, 700))
    whole = model.guess(Features(image))
    monkeypatch.setattr(features, "TILE_SIZE", 384)
    tiled = Features(image)
    assert len(tiled.tiles) == 3
    assert (model.guess(tiled).mask == whole.mask).mean() > 0.999
    part = model.guess(tiled, (250, 10, 500, 90))
    assert (part.mask == model.guess(tiled).mask[10:90, 250:500]).all()
    again = fit([tiled.examples(strokes_on(true))], ["pearlite"])
    assert (again.guess(tiled).mask == true).mean() > 0.97
    assert whole.doubt[whole.mask != true].mean() > 5 * whole.doubt.mean()


@pytest.mark.parametrize("size", [(1, 1), (3, 40), (17, 18)])
def test_a_tiny_image_gets_a_mask(model, size):
    assert model.predict(field(1)[0][: size[0], : size[1]]).mask.shape == size


def test_a_class_that_is_not_painted_is_never_found_and_one_class_is_too_few():
    image, true = field(0)
    seen, strokes = Features(image), strokes_on(true)
    shifted = np.where(strokes == 255, strokes, strokes + 1)
    mask = fit([seen.examples(shifted)], ["a", "b", "c"]).guess(seen).mask
    assert np.unique(mask).tolist() == [1, 2]
    for lacking in (np.where(strokes == 1, strokes, 255), np.full_like(strokes, 255)):
        with pytest.raises(InputError, match="Paint at least two"):
            fit([seen.examples(lacking)], ["a"])


def test_the_same_strokes_give_the_same_model_and_saving_keeps_it(model, tmp_path):
    taught().save(tmp_path)
    assert load_model(tmp_path).sha256 == model.sha256 == file_digest(tmp_path / "quick.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"trunk_sha256": "0"}, "Upgrade"),
        ({"weights": [[1.0]]}, "damaged"),
        ({"biases": [0, float("nan")]}, "damaged"),
        ({"card": None}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    entries = json.loads((STORED / "run/quick.json").read_bytes())
    (tmp_path / "quick.json").write_text(json.dumps(entries | change))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path)


def test_a_stored_run_gives_the_mask_that_it_gave():
    assert file_digest(maps.TRUNK) == maps.TRUNK_SHA256
    mask = load_model(STORED / "run").predict(read_image(STORED / "image.png")).mask
    assert (mask == read_image(STORED / "mask.png")).mean() > 0.997


@pytest.mark.parametrize("absent", [0, 2])
def test_refining_moves_outlines_to_edges_and_drops_speckle(absent):
    true = np.zeros((95, 131), np.uint8)
    cv2.circle(true, (35, 48), 22, 1, -1)
    cv2.circle(true, (95, 48), 22, 2, -1)
    rough = cv2.erode(true, np.ones((5, 5)))
    rough[3:8, 3:8] = 1
    chances = np.array([0.05 + 0.85 * (rough == index) for index in range(3)], np.float32)
    chances = np.insert(cv2.blur(chances.T, (7, 7)).T, absent, 0, axis=0)
    guide = np.float32([0, 1.5, -1.5])[true] + np.random.default_rng(0).normal(0, 0.1, true.shape)
    expected = true + (true >= absent)
    refined = refined_mask(chances, guide)
    assert (refined != expected).mean() < 0.006
    assert (refined[:10, :10] == expected[:10, :10]).all()
    assert (refined_mask(chances, 0 * guide) != expected).mean() > 0.04
