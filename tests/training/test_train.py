"""`mmmetallo train`, then `evaluate` and `analyze` on its run, as a lab would use them."""

import json
import shutil

import numpy as np
import pytest
from mmengine.config import Config
from mmengine.registry import DATASETS

from mmmetallo import analyze
from mmmetallo.cli import main
from mmmetallo.deploy import export
from mmmetallo.evaluation import evaluate
from mmmetallo.imaging import write_image
from mmmetallo.inference import load_model
from mmmetallo.labels import read_labelled, split_samples
from mmmetallo.training import launch


def train(data, run, steps, *more):
    options = [
        "model.backbone.init_cfg=None",
        f"train_cfg.max_iters={steps}",
        "mixed_precision=False",
    ]
    options += ["train_dataloader.batch_size=2", "train_cfg.validations=1"]
    return main(["train", str(data), "--out", str(run), *more, "--cfg-options", *options])


def read(path):
    return json.loads(path.read_text())


@pytest.fixture(scope="module")
def run(generated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / "run"
    assert train(generated / "spmid", folder, 50) == 0
    return folder


def test_a_run_learns_and_leaves_its_results(run):
    scores = read(run / "scores.json")
    assert scores["classes"]["carbide"]["IoU"] > 0.3
    assert all(name.startswith("test/") for name in scores["scored_images"])
    assert (run / "curves.png").is_file()
    assert len(list(run.glob("overlays/*.png"))) == len(scores["scored_images"])


def test_specks_are_dropped_and_the_report_says_so(run, generated, tmp_path):
    model = load_model(run)
    assert len(model.card.speck_areas) == len(model.card.speck_confidences) == 1
    export(run, tmp_path / "strict.onnx", speck_areas=(10**6,))
    found = analyze(
        generated / "spmid/test/images", tmp_path / "out", model=tmp_path / "strict.onnx"
    )
    assert len(found.particles["touches_border"]) > 0
    assert all(found.particles["touches_border"])
    assert "carbide under 1000000 px" in (tmp_path / "out/report.html").read_text("utf-8")


def test_tools_test_agrees_with_the_exported_model(run, tmp_path):
    scores = launch.test(
        [str(run / "config.py"), str(run / "iter_50.pth"), "--work-dir", str(tmp_path)]
    )
    assert scores["seg/mIoU"] == pytest.approx(read(run / "scores.json")["mIoU"], abs=0.03)  # flips


def test_evaluate_leaves_out_what_the_run_was_trained_on(run, generated, tmp_path):
    for split in ("train", "val"):
        shutil.copytree(generated / "spmid" / split, tmp_path / "mixed", dirs_exist_ok=True)
    assert (
        main(["evaluate", str(run), str(tmp_path / "mixed"), "--out", str(tmp_path / "s.json")])
        == 0
    )
    unseen = sorted(f"images/{path.name}" for path in generated.glob("spmid/val/images/*"))
    assert read(tmp_path / "s.json")["scored_images"] == unseen


def test_a_run_is_not_overwritten(run, generated, capsys):
    assert train(generated / "spmid", run, 1) == 1
    assert "is not empty" in capsys.readouterr().err


def test_one_predicted_image_trains_the_next_model_with_a_warning(run, generated, tmp_path, capsys):
    image = next(generated.glob("spmid/test/images/*.png"))
    assert main(["analyze", str(image), "--model", str(run), "--out", str(tmp_path / "out")]) == 0
    assert train(tmp_path / "out/labelme", tmp_path / "next", 2) == 0
    printed = capsys.readouterr().out
    assert "flatter" in printed
    assert "too little" in printed
    assert list(read(tmp_path / "next/scores.json")["classes"]) == ["matrix", "carbide"]


def test_boxes_train_a_detector_whose_threshold_comes_from_validation(generated, tmp_path):
    assert train(generated / "mpmid", tmp_path / "run", 30) == 0
    cfg, scores = Config.fromfile(tmp_path / "run/config.py"), read(tmp_path / "run/scores.json")
    assert cfg.model.bbox_head.num_classes == len(scores["classes"]) == 4
    assert scores["score_threshold"] == cfg.model_card.score_threshold
    assert 0 < scores["mAP"] < scores["AP50"]
    spacings = [stride / 0.4 for stride in cfg.model.bbox_head.strides]
    assert list(load_model(tmp_path / "run").card.voter_spacings) == spacings


def test_a_stock_config_is_adapted(generated, tmp_path):
    (tmp_path / "fcos.py").write_text(
        '_base_ = "mmdet::fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py"\n'
        "model = dict(backbone=dict(depth=18), neck=dict(in_channels=[64, 128, 256, 512]))"
    )
    assert (
        train(generated / "mpmid", tmp_path / "run", 2, "--model", str(tmp_path / "fcos.py")) == 0
    )
    assert Config.fromfile(tmp_path / "run/config.py").model.bbox_head.num_classes == 4
    assert len(read(tmp_path / "run/scores.json")["classes"]) == 4


def test_a_segmentor_is_refused_boxes(generated, tmp_path, capsys):
    assert train(generated / "mpmid", tmp_path / "run", 1, "--model", "maunet") == 1
    assert "needs masks" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_images_of_a_rare_class_are_repeated(generated, tmp_path):
    shutil.copytree(generated / "mpmid/train", tmp_path / "data")
    first = min(tmp_path.glob("data/*.json"))
    labels = read(first)
    labels["shapes"][0]["label"] = "inclusion"
    first.write_text(json.dumps(labels))
    assert train(tmp_path / "data", tmp_path / "run", 1) == 0
    dataset = DATASETS.build(Config.fromfile(tmp_path / "run/config.py").train_dataloader.dataset)
    assert dataset.repeat_indices.count(0) == 2


def test_maunet_learns_from_strokes(generated, tmp_path):
    data = tmp_path / "data"
    for sample in split_samples(read_labelled(generated / "spmid"))["train"]:
        strokes = sample.read_mask()
        strokes[np.arange(len(strokes)) % 24 >= 4] = 255
        write_image(data / "images" / sample.field.path.name, sample.read_image())
        write_image(data / "masks" / sample.field.path.name, strokes)
    (data / "labels.yaml").write_text("classes: {carbide: 1}\nignore: 255")
    assert train(data, tmp_path / "run", 50) == 0
    scores = read(tmp_path / "run/scores.json")
    assert any("Most pixels have no label" in note for note in scores["notes"])
    assert "lab_units" not in scores["classes"]["carbide"]
    assert evaluate(tmp_path / "run", generated / "spmid")["classes"]["carbide"]["IoU"] > 0.3


def test_a_run_knows_the_scale_of_its_images_and_analyze_goes_by_it(generated, tmp_path):
    data = shutil.copytree(generated / "spmid", tmp_path / "data")
    (data / "labels.yaml").write_text("classes: [carbide]\npixel_size: 0.5um")
    assert train(data, tmp_path / "run", 1) == 0
    assert load_model(tmp_path / "run").card.pixel_sizes == (0.5, 0.5)
    found = analyze(data / "test/images", model=tmp_path / "run", pixel_size="5um")
    assert all("too far from the 0.5 µm" in reason for reason in found.fields["unfamiliar"])
