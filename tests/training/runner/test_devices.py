"""What only a GPU would show, brought about on the CPU."""

import copy

import mmengine.device.utils
import onnxruntime
import pytest
import torch
from torch import nn

from mmmetallo import doctor
from mmmetallo.compat import devices
from mmmetallo.errors import InputError
from mmmetallo.inference import onnx_file
from mmmetallo.training.device_check import check_device
from mmmetallo.training.runner import Muon
from mmmetallo.training.runner.optimiser import CAN_FUSE, step_in_few_groups
from mmmetallo.training.runner.precision import compute_losses_in_float32


@pytest.fixture
def old_gpu(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice")

    monkeypatch.setattr(mmengine.device.utils, "DEVICE", "cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Tesla K80")
    monkeypatch.setattr(torch, "ones", no_kernel)
    devices.gpu_fault.cache_clear()
    yield
    devices.gpu_fault.cache_clear()


def test_a_gpu_that_torch_has_dropped_is_named_and_the_cpu_is_used(old_gpu):
    with pytest.warns(UserWarning, match="cannot run on Tesla K80.*no kernel image"):
        assert devices.choose_device() == mmengine.device.get_device() == "cpu"
    problem, device = list(doctor.abilities())[-2:]
    assert (problem.status, "Tesla K80" in problem.what) == ("PROBLEM", True)
    assert device.what == "training runs on the CPU"


def test_onnx_runtime_loads_cudas_libraries_before_it_asks_for_the_gpu(monkeypatch):
    loaded, both = [], ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: both)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: loaded.append(True), raising=False)
    assert (onnx_file._providers(), loaded) == (both, [True])


def test_losses_are_computed_outside_autocast():
    model = nn.Module()
    model.bbox_head = nn.Module()
    model.bbox_head.loss_by_feat = lambda levels: (levels[0] @ levels[0]).dtype
    compute_losses_in_float32(model)
    with torch.autocast(devices.choose_device(), torch.bfloat16):
        assert model.bbox_head.loss_by_feat([torch.eye(2).bfloat16()]) == torch.float32


@pytest.mark.parametrize("kind", [torch.optim.AdamW, Muon])
def test_equal_groups_step_as_one_with_the_same_result(kind):
    torch.manual_seed(0)
    apart = nn.Sequential(*(nn.Conv2d(16, 16, 1) for _ in range(3)))
    joined, seen = copy.deepcopy(apart), set()
    for model in (apart, joined):
        optimizer = kind([{"params": [p], "lr": 0.01 * p.ndim} for p in model.parameters()])
        if model is joined:
            step_in_few_groups(optimizer)
            optimizer.register_step_pre_hook(lambda own, *_: seen.add(len(own.param_groups)))
        for _ in range(2):
            model(torch.ones(1, 16, 2, 2)).square().sum().backward()
            optimizer.step()
    assert (seen, len(optimizer.state_dict()["param_groups"])) == ({2}, 6)
    torch.testing.assert_close(joined.state_dict(), apart.state_dict())


@pytest.mark.skipif(not CAN_FUSE, reason="only fused optimisers handle overflow themselves")
def test_muon_skips_a_step_that_overflows():
    layer, scaler = nn.Conv2d(16, 16, 1), torch.amp.GradScaler("cpu")
    before = layer.weight.detach().clone()
    scaler.scale(layer(torch.full((1, 16, 1, 1), 1e38)).sum()).backward()
    scaler.step(Muon(layer.parameters(), fused=True))
    assert torch.equal(layer.weight, before)


def test_the_device_check_prints_a_row_for_each_config_and_names_failures(
    tiny_config, tmp_path, capsys
):
    (tmp_path / "broken.py").write_text("model = dict()")
    with pytest.raises(InputError, match=r"failed on \w+: broken"):
        check_device([str(tmp_path / "broken.py"), *tiny_config.values(), "--steps", "1"])
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]
    assert [row[0] for row in rows] == ["broken", "spmid", "mpmid"]
    assert all(len(row) == 5 and float(row[1]) > 0 for row in rows[1:])
