"""`mmmetallo train` on numbered objects."""

import json

import cv2
import numpy as np
import pytest

from mmmetallo.cli import main
from mmmetallo.imaging import write_image
from mmmetallo.inference import load_model
from mmmetallo.labels import label_statistics, read_labelled
from mmmetallo.recipes import RECIPES
from mmmetallo.training import launch


def beads(seed, diameter, side):
    """Rows of discs that touch."""
    rng = np.random.default_rng(seed)
    ids = np.zeros((side, side), np.uint16)
    for y in range(diameter // 2 + 2, side - diameter // 2, int(1.4 * diameter)):
        for x in range(diameter // 2 + rng.integers(8), side - diameter // 2, diameter - 1):
            cv2.circle(ids, (x, y), diameter // 2, int(ids.max()) + 1, -1)
    return (60 + 130 * (ids > 0) + rng.normal(0, 5, ids.shape)).astype(np.uint8), ids


def write_set(folder, diameters, side):
    for index, diameter in enumerate(diameters):
        for part, pixels in zip(("images", "instances"), beads(index, diameter, side), strict=True):
            write_image(folder / part / f"field{index}.png", pixels)
    return folder


@pytest.mark.parametrize(
    ("diameters", "scale", "diameter"),
    [([30, 32], 1, None), ([88, 88], 0.5, None), ([10, 10], 2, None), ([20, 44, 120], 1, 44)],
)
def test_the_plan_suits_the_objects_size(tmp_path, diameters, scale, diameter):
    labelled = read_labelled(write_set(tmp_path, diameters, 256))
    plan = RECIPES["instances"].plan(label_statistics(labelled.samples, labelled.classes))
    assert plan.scale == pytest.approx(scale, rel=0.15)
    assert (plan.diameter, plan.start) == (diameter, "particles")


def train(data, run, steps):
    options = [f"train_cfg.max_iters={steps}"]
    options += ["train_dataloader.batch_size=2", "train_cfg.validations=1", "mixed_precision=False"]
    assert main(["train", str(data), "--out", str(run), "--cfg-options", *options]) == 0
    return load_model(run)


def test_id_images_train_a_model_that_parts_what_touches(tmp_path):
    run = tmp_path / "run"
    model = train(write_set(tmp_path / "data", [22] * 6, 96), run, 80)
    assert (run / "model.onnx").is_file()
    image, ids = beads(9, 22, 200)
    assert model.predict(image).ids.max() == ids.max()
    exported = json.loads((run / "scores.json").read_text())["Jaccard"]
    tested = launch.test([str(run / "config.py"), str(run / "iter_80.pth"), "--work-dir", str(run)])
    assert exported == tested["objects/Jaccard"] == 1


def test_a_model_of_varied_sizes_will_find_its_own_scale(tmp_path):
    model = train(write_set(tmp_path / "data", [16, 60] * 3, 96), tmp_path / "run", 2)
    assert model.card.object_diameter == 44
