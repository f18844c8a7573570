from importlib.resources import files

import numpy as np
import pytest
import torch
from mmengine.config import Config

from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.imaging import write_image
from mmmetallo.inference import load_model
from mmmetallo.trained.inert_config import check_inert, for_inference, parse_config

CLASSES = ("matrix", "carbide", "pore")
NOISE = np.random.default_rng(0).integers(0, 256, (150, 170), np.uint8)


def stock(name):
    """A host's model config, with a narrow ResNet whose pretrained weights are not at hand."""
    package, path = name.split("::")
    model = Config.fromfile(str(files(package) / ".mim" / "configs" / path)).model.to_dict()
    model["backbone"] |= {"depth": 18, "base_channels": 8, "stem_channels": 8}
    return model


def test_fcos_keeps_more_than_its_hundred_boxes(make_run):
    model = stock("mmdet::fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py")
    model["neck"] |= {"in_channels": [8, 16, 32, 64], "out_channels": 32}
    model["bbox_head"] |= {"in_channels": 32, "feat_channels": 32, "num_classes": 3}
    run, _ = make_run(model, CLASSES, model_card={"score_threshold": 0.1})
    assert len(load_model(run).predict(NOISE).boxes) > 100
    with pytest.raises(InputError, match="through torch"):
        export(run, run / "model.onnx")


def test_faster_rcnn(make_run):
    model = stock("mmdet::_base_/models/faster-rcnn_r50_fpn.py")
    model["neck"] |= {"in_channels": [8, 16, 32, 64], "out_channels": 4}
    model["rpn_head"] |= {"in_channels": 4, "feat_channels": 4}
    model["roi_head"]["bbox_roi_extractor"]["out_channels"] = 4
    model["roi_head"]["bbox_head"] |= {"in_channels": 4, "fc_out_channels": 8, "num_classes": 3}
    model["test_cfg"]["rcnn"]["max_per_img"] = 5
    found = load_model(make_run(model, CLASSES)[0]).predict(NOISE)
    assert len(found.boxes) > 5
    assert found.boxes.min() >= 0 and (found.boxes[:, 2:] <= [170, 150]).all()


def test_deeplab_runs_and_exports(make_run):
    model = stock("mmseg::_base_/models/deeplabv3plus_r50-d8.py")
    model["decode_head"] |= {"in_channels": 64, "channels": 8, "c1_in_channels": 8}
    model["decode_head"]["num_classes"] = 3
    del model["auxiliary_head"]
    run, _ = make_run(model, CLASSES, np.dstack([NOISE] * 3))
    export(run, run / "net.onnx")
    original, exported = (load_model(p).predict(NOISE).mask for p in (run, run / "net.onnx"))
    assert (original.shape, len(np.unique(original))) == (NOISE.shape, 3)
    assert (original == exported).mean() > 0.999


def test_a_fixed_resize_becomes_the_factor_of_the_training_images(make_run, maunet, tmp_path):
    resize = {"type": "Resize", "scale": (512, 300), "keep_ratio": True}
    loader = {"dataset": {"data_root": "micrographs", "pipeline": [resize]}}
    run, _ = make_run(maunet, CLASSES, train_dataloader=loader, val_dataloader=loader)
    with pytest.raises(InputError, match="input_scale"):
        load_model(run)
    write_image(tmp_path / "micrographs" / "a.png", NOISE)
    assert load_model(run).card.input_scale == 2


def test_a_moved_run_finds_its_last_checkpoint(make_run, maunet):
    run, _ = make_run(maunet, CLASSES)
    (run / "iter_2.pth").write_text("newer, but broken")
    (run / "last_checkpoint").write_text(r"D:\elsewhere\iter_1.pth")
    assert load_model(run).card.classes == CLASSES[1:]


def test_missing_weights_are_refused(make_run, maunet):
    run, _ = make_run(maunet, CLASSES)
    saved = torch.load(run / "iter_1.pth")
    del saved["state_dict"]["decode_head.conv_seg.bias"]
    torch.save(saved, run / "iter_1.pth")
    with pytest.raises(InputError, match=r"lacks decode_head\.conv_seg\.bias"):
        load_model(run)


def test_no_code_of_a_run_or_checkpoint_is_executed(make_run, maunet, tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    code = f"open({str(marker)!r}, 'w').close()\n"
    (tmp_path / "lab_plugin.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    run, _ = make_run(maunet, CLASSES, custom_imports={"imports": ["lab_plugin"]})
    load_model(run)

    saved = torch.load(run / "iter_1.pth")
    clean = saved["meta"]["cfg"]
    for text in (clean + code, clean.replace("EncoderDecoder", "lab_plugin")):
        saved["meta"]["cfg"] = text
        torch.save(saved, run / "iter_1.pth")
        (run / "config.py").write_text(text)
        for path in (run, run / "iter_1.pth"):
            with pytest.raises(InputError, match="refused"):
                load_model(path)
    assert not marker.exists()


def test_dumped_configs_are_parsed():
    values = {"a": {"b": (1, -2.5, None), "c": [{"d.e": True}], "f": {1: "é"}}, "g": 1e-3}
    assert parse_config(Config(values).pretty_text) == values


@pytest.mark.parametrize(
    "text", ["import os", "a = print(1)", "a = dict(**b)", "a = f'{b}'", "_base_ = 'b.py'", "a = ("]
)
def test_anything_but_data_is_refused(text):
    with pytest.raises(ValueError, match="line 1"):
        parse_config(text)


@pytest.mark.parametrize(
    "part",
    [
        {"type": "os.getcwd"},
        {"type": "other.ResNet"},
        {"type": "ResNet", "_scope_": "other"},
        {"nms": [("type", "print(1)")]},
        {"teacher_config": "teacher.py"},
    ],
)
def test_strings_that_the_hosts_would_run_are_refused(part):
    with pytest.raises(ValueError):
        check_inert({"neck": [part]}, {"ResNet"})


def test_nothing_is_downloaded():
    model = {"pretrained": "https://a", "backbone": [{"init_cfg": {}, "pretrained": True}]}
    assert for_inference(model) == {
        "pretrained": None,
        "backbone": [{"init_cfg": None, "pretrained": False}],
    }
