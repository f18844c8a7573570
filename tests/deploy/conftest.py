import pytest
import torch
from mmengine.config import Config
from mmengine.registry import MODELS, DefaultScope

import mmmetallo.models  # noqa: F401


@pytest.fixture
def make_run(tmp_path):
    """Save a network with random weights as training would. Returns its folder and the network."""

    def make(model, classes, example=None, **config):
        cfg = Config({"model": model, **config})
        torch.manual_seed(0)
        with DefaultScope.overwrite_default_scope("mmseg" if "decode_head" in model else "mmdet"):
            network = MODELS.build(cfg.model).eval().requires_grad_(False)
        for name, weights in network.named_parameters():
            if weights.ndim == 4:  # He's start keeps the signal alive through untrained layers
                torch.nn.init.kaiming_normal_(weights)
                weights *= 0.1 if "offset" in name or "_reg" in name else 1
        if example is not None:  # centre the logits, so that every class wins somewhere
            bgr = torch.tensor(example[..., ::-1].copy()).permute(2, 0, 1)
            logits = network(network.data_preprocessor({"inputs": [bgr]})["inputs"])
            bias = network.decode_head.conv_seg.bias
            bias.view(logits.shape[1], -1).sub_(logits.mean((0, 2, 3))[:, None])
        run = tmp_path / "run"
        run.mkdir()
        meta = {"cfg": cfg.pretty_text, "dataset_meta": {"classes": classes}}
        torch.save({"meta": meta, "state_dict": network.state_dict()}, run / "iter_1.pth")
        cfg.dump(run / "config.py")
        return run, network

    return make


@pytest.fixture
def maunet():
    return {
        "type": "EncoderDecoder",
        "data_preprocessor": {
            "type": "SegDataPreProcessor",
            "mean": [90, 110, 130],
            "std": [50] * 3,
        },
        "backbone": {"type": "mmmetallo.MAUNet", "channels": (8, 8, 16)},
        "decode_head": {
            "type": "mmmetallo.MAUNetHead",
            "in_channels": (8, 8, 16),
            "num_classes": 3,
        },
        "test_cfg": {"mode": "whole"},
    }
