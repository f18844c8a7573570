import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from mmmetallo import analyze
from mmmetallo.cli import main
from mmmetallo.evaluation import evaluate
from mmmetallo.evaluation.history import record_training
from mmmetallo.evaluation.lab_units import compare, lab_figures
from mmmetallo.imaging import read_image, write_image
from mmmetallo.labels import read_labelled
from mmmetallo.labels.formats.labelme_writer import rectangles, write_labelme
from mmmetallo.ready import READY
from mmmetallo.tasks import Boxes, ModelCard
from mmmetallo.tasks.boxes.voting import Found


def discs(*centres):
    y, x = np.mgrid[:120, :200]
    return np.any([np.hypot(x - centre, y - 60) < 12 for centre in centres], axis=0)


def test_a_missed_particle_shows_in_iou_and_in_lab_units(tmp_path, capsys):
    data, out = tmp_path / "data", tmp_path / "scores.json"
    data.mkdir()
    Image.fromarray(np.where(discs(30, 70, 110), 200, 60).astype(np.uint8)).save(data / "a.png")
    Image.fromarray(discs(30, 70, 110, 150)).save(data / "a_mask.png")
    (data / "labels.yaml").write_text("classes: [carbide]\npixel_size: 0.5um")
    assert main(["evaluate", "threshold", str(data), "--out", str(out)]) == 0
    scores = json.loads(out.read_text())
    carbide = scores["classes"]["carbide"]
    assert carbide["IoU"] == pytest.approx(0.75, abs=0.03)
    assert scores["mIoU"] == pytest.approx((0.75 + 0.98) / 2, abs=0.02)
    assert carbide["lab_units"]["count"] == {
        "true": 4,
        "predicted": 3,
        "bias": -0.25,
        "error": 0.25,
    }
    assert carbide["lab_units"]["D50"]["true"] == pytest.approx(12, abs=0.3)
    assert scores["length_unit"] == "um"
    assert "too little" in capsys.readouterr().out

    assert main(["evaluate", "threshold", str(data), "--out", str(data / "labels.yaml")]) == 1
    assert (data / "labels.yaml").read_text().startswith("classes")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_from_a_windows_archive_is_scored(tmp_path):
    name, data = os.fsdecode("Gefüge".encode("cp1252")), tmp_path / "data"
    data.mkdir()
    Image.fromarray(np.where(discs(30), 200, 60).astype(np.uint8)).save(data / f"{name}.png")
    Image.fromarray(discs(30)).save(data / f"{name}_mask.png")
    assert main(["evaluate", "threshold", str(data), "--out", str(tmp_path / "s.json")]) == 0
    assert json.loads((tmp_path / "s.json").read_bytes())["scored_images"] == [f"{name}.png"]


def test_errors_of_either_sign_cancel_only_in_the_bias():
    fields = [({"D50": 12}, {"D50": 10}), ({"D50": 8}, {"D50": 10}), ({"D50": np.nan}, {"D50": 9})]
    assert compare(fields) == {"D50": {"true": 10, "predicted": 10, "bias": 0, "error": 0.2}}


def test_weak_boxes_count_in_ap_but_not_in_lab_units(generated, monkeypatch):
    labelled = read_labelled(generated / "mpmid/val")
    results = []
    for sample in labelled.samples:
        boxes, classes, _ = sample.read_boxes()
        is_weak = np.arange(len(boxes)) == np.argmax(classes == 0)
        found = Found(boxes, classes, np.where(is_weak, 0.1, 0.9))
        results.append(Boxes(*found.select(~is_weak), weak=found.select(is_weak)))
    card = ModelCard("detection", labelled.classes, score_threshold=0.5)
    model = SimpleNamespace(card=card, name="", sha256="", predict=lambda *_, **__: results.pop(0))
    monkeypatch.setattr("mmmetallo.evaluation.evaluating.load_model", lambda spec: model)
    scores = evaluate("lab", labelled.root)
    count = scores["classes"]["ferrite"]["lab_units"]["count"]
    assert scores["mAP"] == 1
    assert count["predicted"] == count["true"] - 1


def test_evaluate_counts_the_boxes_that_analyze_reports(tmp_path):
    lab = Path(__file__).parents[1] / "stored/0.1.0-detector"
    images = [read_image(path) for path in sorted(lab.glob("data/train/*.png"))]
    mosaic = np.block([images[:6], images[6:12]] * 3)  # larger than a tile
    write_image(tmp_path / "a.png", mosaic)
    shapes = rectangles(np.array([[9, 9, 40, 40]]), ["ferrite"])
    write_labelme(tmp_path / "a.json", tmp_path / "a.png", mosaic.shape, shapes)
    classes = evaluate(lab / "run", tmp_path)["classes"].values()
    counts = analyze(tmp_path, model=lab / "run").fields["count"].tolist()
    assert [own["lab_units"]["count"]["predicted"] for own in classes] == counts
    assert sum(counts) > 100


def test_a_copy_of_a_training_image_in_another_format_is_known(tmp_path):
    for folder, suffix in (("trained", "tif"), ("scored", "png")):
        write_image(tmp_path / folder / f"a.{suffix}", discs(30) * np.uint8(200))
        write_image(tmp_path / folder / "a_mask.png", discs(30).view(np.uint8))
    record_training(tmp_path, read_labelled(tmp_path / "trained").samples)
    shutil.copy(READY["carbides"].file, tmp_path / "model.onnx")
    assert "flatter" in evaluate(tmp_path, tmp_path / "scored")["notes"][0]


def test_a_box_at_the_specimens_surface_is_whole_and_covers_only_specimen():
    valid = np.ones((100, 100), bool)
    valid[:20] = False
    found = Boxes(np.array([[40, 15, 60, 35], [5, 5, 15, 15]]), np.zeros(2, int), np.ones(2))
    figures = lab_figures(found.within(valid), 0, (100, 100), valid, None)
    assert figures == {"box_coverage": 300 / 8000, "count": 1, "D50": 20}


def test_border_boxes_count_but_have_no_size():
    def figures(*boxes):
        found = Boxes(np.array(boxes), np.zeros(len(boxes), int), np.ones(len(boxes)))
        return lab_figures(found, 0, (100, 100), None, 0.5)

    cut, whole = [0, 10, 50, 60], [60, 10, 70, 20]
    assert figures(cut, whole) == {"box_coverage": 0.26, "count": 2, "D50": 5}
    assert np.isnan(figures(cut)["D50"])


@pytest.mark.parametrize("model", ["carbides", "own.onnx"])
def test_a_declaration_that_merely_lies_nearby_does_not_apply(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    shutil.copy(READY["carbides"].file, "own.onnx")
    (tmp_path / "data").mkdir()
    Image.fromarray(np.where(discs(30, 110), 200, 60).astype(np.uint8)).save("data/a.png")
    Image.fromarray(discs(30, 110)).save("data/a_mask.png")
    (tmp_path / "labels.yaml").write_text("ignore_margin: 50")
    assert evaluate(model, tmp_path / "data")["classes"]["carbide"]["objects"] == 2
