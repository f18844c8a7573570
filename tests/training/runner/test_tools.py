"""tools/train.py and tools/test.py, and the toolboxes' own loaders on what they write."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.config import Config

from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.models.det import weighting
from mmmetallo.training import launch


@pytest.fixture(scope="module")
def runs(tiny_config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for kind, config in tiny_config.items():
        launch.train([config, "--work-dir", str(folder / kind)])
    return folder


def weights(path):
    return dict(read_checkpoint(path)["state_dict"])


@pytest.mark.parametrize("kind", ["spmid", "mpmid"])
def test_each_test_image_is_drawn(runs, tiny_config, generated, tmp_path, kind):
    arguments = [tiny_config[kind], str(runs / kind / "epoch_2.pth"), "--work-dir", str(tmp_path)]
    launch.test([*arguments, "--show-dir", str(tmp_path / "shown")])
    images = [path for path in generated.glob(f"{kind}/test/**/*.png") if "masks" not in path.parts]
    assert len(list(tmp_path.glob("shown/**/*.png"))) == len(images)


@pytest.mark.parametrize("change", ["num_classes=3", "refine=True"])
def test_a_checkpoint_that_does_not_fit_is_not_scored(runs, tiny_config, tmp_path, change):
    arguments = [tiny_config["spmid"], str(runs / "spmid/epoch_2.pth"), "--work-dir", str(tmp_path)]
    with pytest.raises(InputError, match=r"does not fit|lacks"):
        launch.test([*arguments, "--cfg-options", f"model.decode_head.{change}"])


def test_two_processes_score_as_one_and_train_with_an_empty_rank(runs, tiny_config, tmp_path):
    uneven = ["test_dataloader.dataset.split=all", "test_dataloader.dataset.indices=5"]
    jobs = {
        str(tmp_path / kind): [config, str(runs / kind / "epoch_2.pth"), "--cfg-options", *uneven]
        for kind, config in tiny_config.items()
    }
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    worker = Path(__file__).with_name("two_ranks.py")
    command = [*torchrun, "--local-addr=127.0.0.1", worker, json.dumps(jobs)]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    subprocess.run(command, check=True, env=environment, cwd=tmp_path, timeout=300)
    for folder, arguments in jobs.items():
        alone = launch.test([*arguments, "--work-dir", folder])
        assert torch.load(f"{folder}/scores.pt") == pytest.approx(alone, abs=1e-4, nan_ok=True)
        torch.testing.assert_close(*(torch.load(f"{folder}/rank{rank}.pt") for rank in (0, 1)))


def test_the_same_seed_gives_the_same_weights(runs, tiny_config, tmp_path):
    launch.train([tiny_config["mpmid"], "--work-dir", str(tmp_path)])
    expected = weights(runs / "mpmid/epoch_2.pth")
    torch.testing.assert_close(weights(tmp_path / "epoch_2.pth"), expected, rtol=0, atol=0)


def test_a_resume_crosses_into_the_soft_phase_and_runs_no_config(
    runs, tiny_config, tmp_path, monkeypatch
):
    checkpoint = read_checkpoint(runs / "mpmid/epoch_1.pth")
    checkpoint["meta"]["config"] = f"open({str(tmp_path / 'ran')!r}, 'w')"
    torch.save(checkpoint, tmp_path / "first.pth")
    kept, original = [], weighting.level_weights
    monkeypatch.setattr(
        weighting, "level_weights", lambda *args: kept.append(args[1]) or original(*args)
    )
    resume = ["--resume", str(tmp_path / "first.pth"), "--cfg-options", "train_cfg.max_epochs=4"]
    launch.train([tiny_config["mpmid"], "--work-dir", str(tmp_path), *resume])
    steps = checkpoint["meta"]["iter"]
    assert kept == [1] * steps + [3] * 2 * steps
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_that_holds_code_is_refused(tiny_config, tmp_path):
    class Code:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": {}, "meta": Code()}, tmp_path / "bad.pth")
    with pytest.raises(InputError, match="could run code"):
        launch.test([tiny_config["spmid"], str(tmp_path / "bad.pth"), "--work-dir", str(tmp_path)])
    assert not (tmp_path / "ran").exists()


def test_an_earlier_run_is_not_overwritten(runs, tiny_config):
    with pytest.raises(InputError, match="--resume"):
        launch.train([tiny_config["spmid"], "--work-dir", str(runs / "spmid")])


def test_a_failure_while_saving_leaves_a_whole_checkpoint(tiny_config, tmp_path, monkeypatch):
    write = torch.save

    def fill_disk(checkpoint, file):
        if checkpoint["meta"]["epoch"] == 2:
            raise OSError("No space left on device")
        write(checkpoint, file)

    arguments = [tiny_config["spmid"], "--work-dir", str(tmp_path)]
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(torch, "save", fill_disk)
        launch.train(arguments)
    assert [path.name for path in tmp_path.glob("*.pth")] == ["epoch_1.pth"]
    launch.train([*arguments, "--resume"])
    assert read_checkpoint(tmp_path / "epoch_2.pth")["meta"]["epoch"] == 2


def test_a_loss_that_is_no_number_stops_before_saving(tiny_config, tmp_path):
    options = ["--cfg-options", "optim_wrapper.optimizer.lr=1e30"]
    with pytest.raises(InputError, match="not a number"):
        launch.train([tiny_config["mpmid"], "--work-dir", str(tmp_path), *options])
    assert not list(tmp_path.glob("*.pth"))


def test_unreachable_weights_name_both_ways_out(tiny_config, tmp_path):
    cfg = Config.fromfile(tiny_config["mpmid"])
    cfg.model.backbone.init_cfg = {"type": "Pretrained", "checkpoint": str(tmp_path / "absent.pth")}
    cfg.dump(tmp_path / "config.py")
    with pytest.raises(InputError, match=r"(?s)init_cfg\.checkpoint=FILE.*init_cfg=None"):
        launch.train([str(tmp_path / "config.py"), "--work-dir", str(tmp_path / "run")])


def test_data_root_reaches_the_paths_built_from_it():
    evaluator = {"ann_file": "data/coco/val.json", "other": "data/coconut"}
    cfg = Config({"data_root": "data/coco/", "val_evaluator": evaluator})
    launch.move_data_root(cfg, "lab")
    assert cfg.val_evaluator == {"ann_file": str(Path("lab/val.json")), "other": "data/coconut"}


def test_the_detection_apis_load_our_checkpoint(runs, tiny_config, generated):
    from mmdet.apis import DetInferencer, inference_detector, init_detector

    model = tiny_config["mpmid"], str(runs / "mpmid/epoch_2.pth")
    image = str(next(generated.glob("mpmid/test/*.png")))
    direct = inference_detector(init_detector(*model, device="cpu"), image).pred_instances
    inferred = DetInferencer(*model, device="cpu", show_progress=False)(image)["predictions"][0]
    assert len(direct) > 0
    assert inferred["scores"] == pytest.approx(direct.scores.tolist())


def test_the_segmentation_apis_load_our_checkpoint(runs, tiny_config, generated):
    from mmseg.apis import MMSegInferencer, inference_model, init_model

    model = tiny_config["spmid"], str(runs / "spmid/epoch_2.pth")
    image = str(next(generated.glob("spmid/test/images/*.png")))
    direct = inference_model(init_model(*model, device="cpu"), image)
    inferred = MMSegInferencer(*model, device="cpu")(image, return_datasamples=True)
    assert direct.seg_logits.shape == (96, 96)
    torch.testing.assert_close(inferred.seg_logits.data, direct.seg_logits.data)


def test_the_papers_chain_travels_with_the_exported_model(runs, tiny_config, tmp_path):
    from mmseg.apis import inference_model, init_model

    from mmmetallo.deploy import export
    from mmmetallo.imaging import write_image
    from mmmetallo.inference import load_model
    from mmmetallo.synth import generate_carbides

    image, _ = generate_carbides(np.random.default_rng(1), 64)  # a size that is not resized
    write_image(tmp_path / "a.png", image)
    stock = init_model(tiny_config["spmid"], str(runs / "spmid/epoch_2.pth"), device="cpu")
    expected = inference_model(stock, str(tmp_path / "a.png")).seg_logits.data.numpy()
    export(runs / "spmid", tmp_path / "model.onnx", input_scale=1.0)
    model, seen = load_model(tmp_path), []
    network = model.network
    model.network = lambda *inputs: seen.append(network(*inputs)) or seen[-1]
    model.predict(image)
    assert [step["name"] for step in model.card.preprocessing][1:4] == [
        "prpca",
        "sharpen",
        "sauvola",
    ]
    assert seen[0]["logits"] == pytest.approx(expected, abs=1e-4)
