from importlib.resources import files

import numpy as np
import pytest
import torch
from mmengine.config import Config

from mmmetallo.deploy import export
from mmmetallo.errors import InputError
from mmmetallo.inference import load_model
from mmmetallo.recipes.boxes import BoxRecipe
from mmmetallo.synth import generate_particles
from mmmetallo.trained import loading

STOCK = files("mmdet") / ".mim/configs/_base_/models/mask-rcnn_r50_fpn.py"


def test_a_stock_mask_rcnns_masks_are_its_objects(make_run, monkeypatch):
    monkeypatch.setattr(loading, "PROPOSALS", 6)
    model = Config.fromfile(str(STOCK)).model
    model.backbone.update(depth=18, stem_channels=8, base_channels=8, init_cfg=None)
    model.neck.in_channels = [8, 16, 32, 64]
    model.roi_head.bbox_head.update(num_classes=1, fc_out_channels=16)
    model.roi_head.mask_head.update(num_classes=1, num_convs=0)
    run, _ = make_run(model.to_dict(), ("powder",), model_card={"score_threshold": 0.05})
    saved = torch.load(run / "iter_1.pth")
    for name, weights in saved["state_dict"].items():  # sure of every box, and of all within it
        if "conv_logits" in name or "fc_cls" in name or "fc_reg" in name:
            weights.fill_(9 if name.endswith("conv_logits.bias") else 0)
    torch.save(saved, run / "iter_1.pth")
    detections, detect = [], BoxRecipe._detect

    def recording(*args):
        detections.append(detect(*args))
        return detections[-1]

    monkeypatch.setattr(BoxRecipe, "_detect", recording)

    found = load_model(run).predict(generate_particles(np.random.default_rng(3), 150)[0])
    masks = detections[-1].masks.numpy()
    assert found.task == "instances"
    assert found.ids.max() >= 2
    assert ((found.ids > 0) == masks.any(0)).mean() > 0.995
    with pytest.raises(InputError, match="stock detector"):
        export(run, run / "model.onnx")
