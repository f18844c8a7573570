"""Numbered objects: `MAUNetInstanceHead` on any backbone, and stock detectors with masks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from torch import Tensor

from mmmetallo.errors import InputError
from mmmetallo.labels import Sample, Statistics
from mmmetallo.recipes.boxes import BoxRecipe
from mmmetallo.recipes.masks import RARE_PIXEL_SHARE, MaskRecipe
from mmmetallo.recipes.plan import ALL_MIRRORS, Plan, needs_denoising, settle_crop
from mmmetallo.recipes.recipe import Predict
from mmmetallo.sampling import evenly
from mmmetallo.tasks import Instances
from mmmetallo.tasks.instances.magnification import scale_for
from mmmetallo.tasks.instances.maps import diameter_of
from mmmetallo.tasks.instances.scores import score_objects
from mmmetallo.tasks.result import flat_scores

# In pixels at the network's input.
SMALL_DIAMETER, LARGE_DIAMETER, CROP = 20, 44, 160
WIDE_SPREAD = 2  # between the images with small objects and those with large ones
SPACE_FILLING = 0.9  # of the area
IMAGES_TO_MEASURE = 48


class InstanceRecipe(MaskRecipe):
    name, task, base = "instances", Instances, "_base_/models/maunet_instances_r18.py"
    dataset, pack, metric = "InstanceFolder", "mmmetallo.PackObjectInputs", "InstanceMetric"
    curves = "objects/Jaccard", "objects/PQ"

    def takes(self, model: dict) -> bool:
        head = model.get("decode_head")
        return isinstance(head, dict) and str(head.get("type")).endswith("MAUNetInstanceHead")

    def draw_targets(self, image: np.ndarray, sample: Any) -> np.ndarray:
        ids = sample.gt_ids
        return Instances(ids * (ids > 0), sample.gt_classes).draw(image)

    def plan(self, statistics: Statistics) -> Plan:
        """One scale for all images, unless their objects differ too much in size."""
        rows = np.flatnonzero(statistics.objects.any(axis=1)).tolist()
        samples = [statistics.samples[row] for row in evenly(rows, IMAGES_TO_MEASURE)]
        diameters = [diameter_of(sample.read_objects()[0]) for sample in samples]
        small, typical, large = np.percentile(diameters, [10, 50, 90])
        is_varied = large > WIDE_SPREAD * small
        wanted = LARGE_DIAMETER if is_varied else np.clip(typical, SMALL_DIAMETER, LARGE_DIAMETER)
        scale = round(scale_for(typical, wanted), 2)
        scale = 1.0 if 0.8 < scale < 1.25 else scale  # not worth the blur of resampling
        shares = np.array([each.pixel_share for each in statistics.classes])
        is_rare = (shares > 0) & (shares < RARE_PIXEL_SHARE)
        return Plan(
            scale=scale,
            diameter=LARGE_DIAMETER if is_varied else None,
            crop=settle_crop(CROP, scale, statistics),
            strides=(2, 4, 8, 16),
            denoise=needs_denoising(statistics),
            mirrors=ALL_MIRRORS,
            focus_classes=tuple((np.flatnonzero(is_rare) + 1).tolist()),
            stretch=1.15,
            start="grains" if shares.sum() > SPACE_FILLING else "particles",
        )

    def fit_any_network(self, cfg: Config, plan: Plan) -> None:
        super().fit_any_network(cfg, plan)
        cfg.model_card.object_diameter = plan.diameter

    def fit_own_network(self, cfg: Config, plan: Plan) -> None:
        cfg.model.backbone.init_cfg = None
        cfg.model.init_cfg = {"type": "Pretrained", "checkpoint": f"mmmetallo://{plan.start}"}
        cfg.model_card.flips = ("half_turn",)
        cfg.model_card.credit = f"It started from mmmetallo's model `{plan.start}` (CC BY 4.0)"

    def calibrate(
        self, scores: dict[str, float], samples: Sequence[Sample], predict: Predict
    ) -> dict[str, Any]:
        return {}

    def card_fields(self, model: Any, config: dict, classes: Sequence[str]) -> dict[str, Any]:
        return {"background": classes[0], "classes": classes[1:]}

    def keep(self, records: dict[str, list], folder: Path) -> dict[str, Any]:
        return {"matches": np.array(records[self.metric]).tolist()}

    def pool(self, results: Sequence[dict], folders: Sequence[Path]) -> dict[str, float]:
        matches = [np.array(image) for result in results for image in result["matches"]]
        return flat_scores(score_objects(matches, results[0]["classes"][1:]), "objects/")

    def columns(self, classes: Sequence[str], pooled: bool) -> dict[str, str]:
        return {key: f"objects/{key}" for key in Instances.headline_scores}


class MaskedBoxRecipe(BoxRecipe):
    """Mask R-CNN and its kind, as `tools/train.py` trains them from a stock config."""

    task = Instances

    def takes(self, model: dict) -> bool:
        return any(part.get("mask_head") for part in (model, model.get("roi_head") or {}))

    def plan(self, statistics: Statistics) -> Plan:
        raise InputError(
            "A stock detector with masks needs its own pipelines. Train it with tools/train.py, "
            "or use --model instances."
        )

    def is_exportable(self, model: Any) -> bool:
        return False

    def outputs(
        self, model: Any, batch: Tensor, size: tuple[int, int], held: Tensor | None
    ) -> dict[str, Tensor]:
        """Where masks overlap, the surer one lies on top."""
        found = self._detect(model, batch, size)
        ids = torch.zeros(size, dtype=torch.int32, device=batch.device)
        for index in found.scores.argsort().tolist():
            ids[found.masks[index, : size[0], : size[1]]] = index + 1
        return {"ids": ids, "classes": found.labels, "scores": found.scores}
