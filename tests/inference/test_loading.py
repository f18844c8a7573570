import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from mmmetallo.errors import InputError
from mmmetallo.inference import ModelCard, load_model
from mmmetallo.ready import READY

# Marks what is brighter than half of the brightest pixel, which it finds by a global pooling.
SAMPLE = Path(__file__).with_name("samples") / "format_1.onnx"


def test_format_1_is_read_and_its_pooling_is_held_across_tiles():
    model = load_model(SAMPLE)
    assert (model.card.classes, model.card.tile_size) == (("carbide",), 128)
    image = np.full((300, 500), 40, np.uint8)  # in a tile by itself, this would be the brightest
    image[20:50, 30:70] = 200
    for polarity, given in {"bright": image, "dark": 255 - image}.items():
        found = model.predict(given)
        assert found.polarity == polarity
        np.testing.assert_array_equal(found.mask, image == 200)


def test_a_run_uses_its_export_without_torch(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "model.onnx")
    script = (
        "import sys; from mmmetallo.inference import load_model;"
        "print(load_model(sys.argv[1]).card.classes, 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert output.strip() == "('carbide',) False"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "no model card"),
        (lambda content: content[:300], "no model card"),
        (lambda content: content[:-9], "damaged"),
        (lambda content: content.replace(b"ReduceMax", b"ReduceMin"), "damaged"),
        (lambda content: content.replace(b'_version":1', b'_version":2'), "format version 2"),
    ],
)
def test_spoilt_files_are_named(tmp_path, spoil, message):
    path = tmp_path / "spoilt.onnx"
    path.write_bytes(spoil(SAMPLE.read_bytes()))
    with pytest.raises(InputError, match=f"spoilt.onnx.*{message}"):
        load_model(path)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match="carbides, cast-iron, grains, particles, threshold"):
        load_model("carbide")


def test_a_checkpoint_on_the_base_install_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr("mmmetallo.stack.find_spec", lambda name: None)
    (tmp_path / "last.pth").touch()
    with pytest.raises(InputError, match=r'pip install "\.\[train\]".*mmmetallo export'):
        load_model(tmp_path / "last.pth")


@pytest.mark.parametrize("bad", [{"tile_size": 100}, {"input_scale": 0}, {"flips": ("up",)}])
def test_cards_check_their_values(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ModelCard("segmentation", ("carbide",), **bad)


def test_a_name_is_not_taken_for_a_list_of_letters():
    with pytest.raises(ValueError, match="classes must be a list"):
        ModelCard.from_fields({"task": "segmentation", "classes": "carbide"})


@pytest.mark.parametrize("installed", [["CUDA", "CPU"], ["Tensorrt", "CUDA", "CPU"], ["CPU"]])
def test_the_gpu_comes_first_where_onnx_runtime_has_one(monkeypatch, installed):
    available = [f"{name}ExecutionProvider" for name in installed]
    asked, start = [], onnxruntime.InferenceSession

    def on_the_cpu(content, options, providers):
        asked.extend(providers)
        return start(content, options, ["CPUExecutionProvider"])

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    load_model(SAMPLE)
    assert asked == available[-2:]


@pytest.mark.parametrize("name", READY)
def test_nothing_is_found_where_no_pixel_is_valid(name):
    image = np.full((64, 80), 200, np.uint8)
    image[20:40, 30:50] = 30
    mask = load_model(name).predict(image, valid=np.zeros(image.shape, bool)).mask
    np.testing.assert_array_equal(mask, np.zeros_like(image), strict=True)


def test_a_blank_image_does_not_reach_the_network():
    model = load_model(SAMPLE)
    model.network = None
    mask = model.predict(np.full((30, 50, 3), 200, np.uint8)).mask
    np.testing.assert_array_equal(mask, np.zeros((30, 50), np.uint8), strict=True)
