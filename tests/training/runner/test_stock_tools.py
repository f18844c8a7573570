"""Our configs by name, and in the toolboxes' own tools."""

import subprocess
import sys
from pathlib import Path

import mmdet
import mmseg
import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.registry import MODELS, init_default_scope

from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.imaging import write_image
from mmmetallo.inference import load_model
from mmmetallo.synth import generate_carbides
from mmmetallo.training import launch


def test_our_configs_serve_as_bases(tmp_path):
    (tmp_path / "own.py").write_text(
        '_base_ = "mmmetallo::maunet/maunet_narrow_spmid.py"\n'
        "model = dict(decode_head=dict(num_classes=5))"
    )
    cfg = Config.fromfile(tmp_path / "own.py")
    init_default_scope(cfg.default_scope)
    assert MODELS.build(cfg.model).decode_head.conv_seg.weight.shape == (5, 16, 1, 1)


@pytest.mark.parametrize(
    ("name", "scope"), [("carbides", "mmseg"), ("maunet_shipped", "mmmetallo")]
)
def test_an_inferencer_finds_a_ready_model_and_its_weights_by_name(tmp_path, name, scope):
    from mmseg.apis import MMSegInferencer

    image, _ = generate_carbides(np.random.default_rng(900), 191)
    write_image(tmp_path / "field.png", image)
    inferencer = MMSegInferencer(name, scope=scope, device="cpu")
    found = inferencer(str(tmp_path / "field.png"))["predictions"]
    logits = load_model("carbides").network(np.dstack([image] * 3))["logits"]
    assert inferencer.model.dataset_meta["classes"] == ("matrix", "carbide")
    assert found.any()
    assert (found == logits.argmax(0))[:-16, :-16].mean() > 0.999


@pytest.mark.parametrize("name", ["grains", "particles"])
def test_an_inferencer_gives_the_maps_of_numbered_objects(name):
    from mmseg.apis import MMSegInferencer

    image = np.dstack([generate_carbides(np.random.default_rng(900), 96)[0]] * 3)
    maps = MMSegInferencer(name, device="cpu")(image, return_datasamples=True).seg_logits.data
    assert maps.numpy() == pytest.approx(load_model(name).network(image)["logits"], abs=0.01)


@pytest.mark.filterwarnings("ignore")
def test_a_detector_by_name_needs_no_data_and_an_unknown_name_is_refused():
    from mmdet.apis import DetInferencer

    assert DetInferencer("sasapd_r18_mpmid", device="cpu").model.bbox_head.num_classes == 4
    with pytest.raises(InputError, match="no model 'sasapd'"):
        DetInferencer("sasapd", scope="mmmetallo")


@pytest.mark.parametrize(("toolbox", "kind"), [(mmdet, "mpmid"), (mmseg, "spmid")])
def test_the_toolboxes_own_tools_give_the_same_run(tiny_config, tmp_path, toolbox, kind):
    tools, python = Path(toolbox.__file__).with_name(".mim") / "tools", sys.executable
    options = [tiny_config[kind], "--cfg-options", "train_cfg.max_epochs=1", "--work-dir"]
    launch.train([*options, str(tmp_path / "ours")])
    subprocess.run([python, tools / "train.py", *options, tmp_path / "stock"], check=True)
    ours, stock = (read_checkpoint(tmp_path / f"{run}/epoch_1.pth") for run in ("ours", "stock"))
    torch.testing.assert_close(stock["state_dict"], ours["state_dict"])
    assert stock["optimizer"]["param_groups"] == ours["optimizer"]["param_groups"]

    command = [python, "-m", "mmmetallo", "run", tools / "test.py", tiny_config[kind]]
    command += [tmp_path / "stock/epoch_1.pth", "--work-dir", tmp_path / "test"]
    assert "Epoch(test)" in subprocess.check_output(command, text=True)
