import json

import numpy as np
import pytest
from mmengine import Config
from PIL import Image

from mmmetallo.compat import configs_dir
from mmmetallo.labels import label_statistics, read_labelled
from mmmetallo.recipes import RECIPES
from mmmetallo.synth import generate_carbides


def statistics_of(folder):
    labelled = read_labelled(folder)
    return label_statistics(labelled.samples, labelled.classes)


def save_noise(path, side):
    Image.fromarray(np.random.default_rng(0).integers(256, size=(side, side), dtype="u1")).save(
        path
    )


def plan_for_discs(folder, side, diameter, pitch):
    y, x = np.mgrid[:side, :side] % pitch - pitch / 2
    save_noise(folder / "a.png", side)
    Image.fromarray(np.hypot(x, y) < diameter / 2).save(folder / "a_mask.png")
    return RECIPES["maunet"].plan(statistics_of(folder))


def plan_for_boxes(folder, side, boxes):
    save_noise(folder / "a.png", side)
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": [[x, y], [x + width, y + height]]}
        for label, x, y, width, height in boxes
    ]
    (folder / "a.json").write_text(json.dumps({"imagePath": "a.png", "shapes": shapes}))
    return RECIPES["sasapd"].plan(statistics_of(folder))


def test_fine_rare_particles_get_every_pixel_and_are_sought_out(tmp_path):
    plan = plan_for_discs(tmp_path, side=300, diameter=6, pitch=30)
    assert (plan.scale, plan.crop, plan.strides[0], plan.focus_classes) == (1, (128, 128), 1, (1,))


@pytest.mark.parametrize(("pitch", "factor"), [(30, 0.1 * 900 / 25), (150, 50)])
def test_a_rare_class_gets_a_head_start(tmp_path, pitch, factor):
    plan = plan_for_discs(tmp_path, side=300, diameter=6, pitch=pitch)  # each of 25 pixels
    cfg = Config.fromfile(configs_dir() / RECIPES["maunet"].base)
    cfg.model_card = {}
    RECIPES["maunet"].fit_own_network(cfg, plan)
    assert cfg.model.decode_head.loss_decode[1].head_start == pytest.approx((1, factor))


def test_a_model_of_one_kind_of_particle_knows_their_size(tmp_path):
    plan = plan_for_discs(tmp_path, side=300, diameter=10, pitch=30)
    assert plan.particle_diameters == pytest.approx((10 / 1.35, 10 * 1.35), rel=0.15)


def test_wide_phases_are_shrunk(tmp_path):
    plan = plan_for_discs(tmp_path, side=1000, diameter=96, pitch=200)
    assert plan.scale == pytest.approx(1 / 3, abs=0.02)
    assert (plan.strides[0], plan.focus_classes) == (2, ())
    assert not plan.particle_diameters
    assert not plan.head_start


def test_pools_along_a_surface_are_shrunk_and_kept_upright(tmp_path):
    plan = plan_for_boxes(tmp_path, 512, [("pool", x, 90, 80, 80) for x in range(0, 400, 80)])
    assert (plan.scale, plan.crop, plan.strides) == (0.65, (256, 256), (8, 16, 32))
    assert plan.mirrors == ("horizontal",)


def test_small_grains_among_bands_get_a_finer_and_a_coarser_level(tmp_path):
    grains = [("grain", step, step, 10, 10) for step in range(0, 600, 30)]
    plan = plan_for_boxes(tmp_path, 640, [*grains, ("band", 0, 200, 500, 30)])
    assert (plan.scale, plan.crop, plan.strides) == (1, (512, 512), (4, 8, 16, 32, 64))
    assert plan.mirrors == ("horizontal", "vertical")


@pytest.mark.parametrize(("noise", "denoise"), [(0, False), (0.03, True)])
def test_only_impulse_noise_turns_prpca_on(tmp_path, noise, denoise):
    rng = np.random.default_rng(0)
    image, mask = generate_carbides(rng, 128)
    hit = rng.random(image.shape) < noise
    image[hit] = rng.choice([0, 255], hit.sum())
    Image.fromarray(image).save(tmp_path / "a.png")
    Image.fromarray(mask).save(tmp_path / "a_mask.png")
    assert RECIPES["maunet"].plan(statistics_of(tmp_path)).denoise == denoise
