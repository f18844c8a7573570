from dataclasses import replace

import numpy as np
import pytest
import torch

from mmmetallo.cli import main
from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.imaging import write_image
from mmmetallo.inference import load_model
from mmmetallo.synth import generate_carbides

CLASSES = ("ferrite", "carbide", "pore")


@pytest.fixture(scope="module")
def image():
    grey = generate_carbides(np.random.default_rng(2), 301)[0][:275]
    return np.dstack([grey, grey // 2, 255 - grey])


def through_the_host(network, image):
    bgr = torch.tensor(image[..., ::-1].copy()).permute(2, 0, 1)
    return network.test_step({"inputs": [bgr]})[0].pred_sem_seg.data[0].numpy()


@pytest.mark.parametrize("bgr_to_rgb", [False, True])
def test_maunet_equals_mmseg_in_one_pass_and_in_tiles(make_run, maunet, image, bgr_to_rgb):
    maunet["data_preprocessor"]["bgr_to_rgb"] = bgr_to_rgb
    run, network = make_run(maunet, CLASSES, image)
    expected = through_the_host(network, image)
    assert np.bincount(expected.ravel()).max() < 0.98 * expected.size
    assert main(["export", str(run), "--out", str(run / "net.onnx")]) == 0
    for model in map(load_model, [run, run / "iter_1.pth", run / "net.onnx"]):
        assert (model.card.background, *model.card.classes) == CLASSES
        assert (model.predict(image).mask == expected).mean() > 0.9999
        model.card = replace(model.card, tile_size=128, tile_margin=32)
        assert (model.predict(image).mask == expected).mean() > 0.9999


def test_the_card_travels_in_the_file(make_run, maunet, image, tmp_path):
    pipeline = [{"type": "mmmetallo.Grey"}, {"type": "Resize", "scale_factor": 0.5}]
    run, _ = make_run(
        maunet,
        CLASSES,
        val_dataloader={"dataset": {"pipeline": pipeline}},
        model_card={"credit": "Our lab", "licence": "MIT"},
    )
    write_image(tmp_path / "seen.png", image[:128, :128, 0])
    export(run, run / "model.onnx", images=[tmp_path / "seen.png"], licence="CC0")
    model = load_model(run)
    card = model.card
    assert (card.preprocessing, card.input_scale) == ([{"name": "grey"}], 0.5)
    assert (card.credit, card.licence) == ("Our lab", "CC0")
    found = model.predict(np.zeros((17, 17), np.uint8))
    assert (found.mask.shape, found.polarity) == ((17, 17), None)
    assert "lower contrast" in found.unfamiliar


def test_given_familiarities_stay_where_no_images_replace_them(make_run, maunet):
    usual = {"mean": [0] * 5, "covariance": np.eye(5).tolist(), "limit": 3}
    empty = usual | {"limit": 2}
    run, _ = make_run(maunet, CLASSES, model_card={"familiarity": usual})
    export(run, run / "model.onnx", empty_familiarity=empty)
    card = load_model(run).card
    assert (card.familiarity, card.empty_familiarity) == (usual, empty)


def test_half_precision_halves_a_resnet_model(make_run, maunet, image, tmp_path):
    maunet["backbone"] = {
        "type": "mmmetallo.MAUNetResNet",
        "skip_channels": (8, 8),
        "num_stages": 2,
    }
    maunet["decode_head"] |= {"in_channels": (8, 8, 128)}
    run, _ = make_run(maunet, CLASSES, image)
    full, half = tmp_path / "full.onnx", tmp_path / "half.onnx"
    export(run, full)
    export(run, half, half=True)
    assert half.stat().st_size < 0.53 * full.stat().st_size
    masks = [load_model(path).predict(image).mask for path in (run, half)]
    assert (masks[0] == masks[1]).mean() > 0.995


def test_int8_is_written_only_where_the_masks_prove_it(make_run, maunet, image, monkeypatch):
    maunet["backbone"]["channels"] = maunet["decode_head"]["in_channels"] = (8, 8, 96)
    run, _ = make_run(maunet, CLASSES, image)
    write_image(run / "seen.png", image[:96, :96])
    export(run, run / "float.onnx")
    monkeypatch.setattr("mmmetallo.deploy.int8.LEAST_IOU", 0.95)  # random weights are touchy
    agreement = export(run, run / "int8.onnx", images=[run / "seen.png"], int8=True)
    assert (run / "int8.onnx").stat().st_size < 0.7 * (run / "float.onnx").stat().st_size
    a, b = (
        load_model(run / f"{name}.onnx").predict(image[:96, :96]).mask for name in ("float", "int8")
    )
    assert 0.95 <= (a == b)[(a | b) > 0].mean() == pytest.approx(agreement.int8_iou, abs=0.02)

    monkeypatch.setattr("mmmetallo.deploy.int8.LEAST_IOU", 1.1)
    with pytest.raises(InputError, match="without --int8"):
        export(run, run / "refused.onnx", images=[run / "seen.png"], int8=True)
    assert not (run / "refused.onnx").exists()


def test_sasapd_with_deformable_convolutions(make_run, image):
    backbone = {"type": "ResNeXt", "depth": 50, "groups": 2, "base_channels": 4, "base_width": 2}
    backbone |= {"num_stages": 2, "strides": (1, 2), "dilations": (1, 1), "out_indices": (0, 1)}
    backbone |= {"dcn": {"type": "mmmetallo.DCN", "deform_groups": 2}, "stage_with_dcn": (0, 1)}
    head = {"type": "mmmetallo.SASAPDHead", "num_classes": 3, "in_channels": 8, "strides": (4, 8)}
    head |= {"feat_channels": 8, "stacked_convs": 1, "norm_cfg": {"type": "GN", "num_groups": 2}}
    model = {
        "type": "SingleStageDetector",
        "data_preprocessor": {"type": "DetDataPreprocessor", "mean": [99] * 3, "std": [50] * 3},
        "backbone": backbone,
        "neck": [
            {"type": "FPN", "in_channels": [16, 32], "out_channels": 8, "num_outs": 2},
            {"type": "mmmetallo.ALFP", "in_channels": 8},
        ],
        "bbox_head": head,
        "test_cfg": {"nms": {"type": "nms", "iou_threshold": 0.6}},
    }
    run, _ = make_run(model, CLASSES, model_card={"score_threshold": 0.6})
    export(run, run / "net.onnx")
    original, exported = (load_model(p).predict(image[:90, :130]) for p in (run, run / "net.onnx"))
    assert len(original.boxes) > 10
    assert exported.scores == pytest.approx(original.scores, abs=1e-3)
    assert np.sort(exported.boxes, 0) == pytest.approx(np.sort(original.boxes, 0), abs=0.01)


def test_other_files_are_not_overwritten(tmp_path):
    for name in ("last.pth", "foreign.onnx"):
        (tmp_path / name).write_text("mine")
        with pytest.raises(InputError, match=name):
            export(tmp_path, tmp_path / name)
        assert (tmp_path / name).read_text() == "mine"
