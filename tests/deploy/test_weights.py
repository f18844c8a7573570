"""An exported model's weights go back into its config."""

from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.runner import CheckpointLoader

from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.inference import load_model

CLASSES = ("matrix", "a", "b")


@pytest.mark.parametrize(("half", "tolerance"), [(False, 0), (True, 2e-3)])
def test_every_weight_comes_back(make_run, maunet, half, tolerance):
    run, network = make_run(maunet, CLASSES)
    export(run, run / "model.onnx", half=half)
    loaded = CheckpointLoader.load_checkpoint(str(run / "model.onnx"))["state_dict"]
    own = {name: each for name, each in network.state_dict().items() if each.is_floating_point()}
    torch.testing.assert_close(loaded, own, atol=tolerance, rtol=0)


def test_a_decoder_that_stops_at_stride_2_keeps_an_odd_image_in_place(make_run, maunet):
    maunet["backbone"]["first_stride"] = maunet["decode_head"]["upscale"] = 2
    maunet["decode_head"]["attention"] = False
    image = np.random.default_rng(0).integers(0, 256, (160, 160, 3), np.uint8)
    run, _ = make_run(maunet, CLASSES, example=image)
    export(run, run / "model.onnx")
    even, odd = (load_model(run).predict(each).mask for each in (image, image[:-1, :-1]))
    assert len(np.unique(even)) == 3
    assert (even[:100, :100] == odd[:100, :100]).mean() > 0.999


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (str(Path(__file__).parents[1] / "inference/samples/format_1.onnx"), "export that again"),
        ("mmmetallo://threshold", "Choose mmmetallo://carbides, mmmetallo://grains"),
    ],
)
def test_what_holds_no_weights_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        CheckpointLoader.load_checkpoint(name)
