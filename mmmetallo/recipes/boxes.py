"""Detectors: SASAPD, and any other of mmdetection."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.config import Config
from torch import Tensor
from torch.nn import functional as F

from mmmetallo.datasets.pipelines import pipeline_for_testing, pipeline_of
from mmmetallo.files import atomic_path
from mmmetallo.imaging.draw import draw_boxes
from mmmetallo.imaging.tiling import GRID
from mmmetallo.labels import Sample, Statistics
from mmmetallo.recipes.plan import ALL_MIRRORS, Plan, needs_denoising, settle_crop, settle_scale
from mmmetallo.recipes.recipe import Predict, Recipe
from mmmetallo.tasks import Boxes, Result
from mmmetallo.tasks.boxes.scores import BoxMatches, join_matches, score_boxes
from mmmetallo.tasks.result import flat_scores

TYPICAL_BOX, SMALL_BOX, TINY_BOX = 52, 16, 12  # pixels at the network's input
RESNET18_CHANNELS = {4: 64, 8: 128, 16: 256}  # the base stops before the last stage
SMALLEST_TILE = 384
MATCHES = "matches.npz"


class BoxRecipe(Recipe):
    task: ClassVar[type[Result]] = Boxes
    name, base, scope = "sasapd", "_base_/models/sasapd_r18.py", "mmdet"
    dataset, pack, metric = "DetectionFolder", "PackDetInputs", "BoxDiceMetric"
    curves = "box/AP50", "box/mAP", "box/F1"
    padding = "constant"

    def takes(self, model: dict) -> bool:
        return True  # detectors have no part in common, so this recipe stands last

    def head_classes(self, background: str, classes: Sequence[str]) -> tuple[str, ...]:
        return tuple(classes)

    def blank_sample(self, size: tuple[int, ...]) -> Any:
        from mmdet.structures import DetDataSample

        sizes = {"img_shape": size, "ori_shape": size}
        return DetDataSample(metainfo=sizes | {"scale_factor": (1.0, 1.0)})

    def draw_targets(self, image: np.ndarray, sample: Any) -> np.ndarray:
        from mmdet.structures.bbox import get_box_tensor

        instances = sample.gt_instances
        return draw_boxes(image, get_box_tensor(instances.bboxes).numpy(), instances.labels.numpy())

    def plan(self, statistics: Statistics) -> Plan:
        """Shrink until typical boxes are cheap, but no further than the smallest class can bear."""
        sides = statistics.boxes[:, 2:] - statistics.boxes[:, :2]
        typical = np.median(np.sqrt(sides.prod(axis=1)))
        present = [each for each in statistics.classes if each.objects]
        small = min(each.size[25] for each in present)
        scale = settle_scale(min(max(TYPICAL_BOX / typical, SMALL_BOX / small), 1), statistics)
        longest = max(each.long_side[75] for each in present) * scale
        coarsest = 32 * 2 ** int(np.clip(np.ceil(np.log2(longest / 256)), 0, 2))
        finest = 4 if small * scale < TINY_BOX else 8
        return Plan(
            scale=scale,
            crop=settle_crop(int(np.clip(1.5 * longest, 256, 512)), scale, statistics),
            strides=tuple(step for step in (4, 8, 16, 32, 64, 128) if finest <= step <= coarsest),
            denoise=needs_denoising(statistics),
            mirrors=_mirrors(statistics),
            focus_classes=tuple(range(len(statistics.classes))),
            focus=0.75,
            stretch=1.35,
        )

    def fit_own_network(self, cfg: Config, plan: Plan) -> None:
        own = [stride for stride in plan.strides if stride in RESNET18_CHANNELS]
        cfg.model.backbone.out_indices = tuple(int(math.log2(stride)) - 2 for stride in own)
        channels = [RESNET18_CHANNELS[stride] for stride in own]
        cfg.model.neck[0].update(in_channels=channels, num_outs=len(plan.strides))
        cfg.model.bbox_head.strides = plan.strides

    def calibrate(
        self, scores: dict[str, float], samples: Sequence[Sample], predict: Predict
    ) -> dict[str, Any]:
        return {"score_threshold": scores["box/count_threshold"]} if scores else {}

    def card_fields(self, model: Any, config: dict, classes: Sequence[str]) -> dict[str, Any]:
        test_cfg = config["model"].get("test_cfg") or {}
        fields = {
            "classes": classes,
            "tile_size": _tile_size(config),
            "nms_iou": test_cfg.get("rcnn", test_cfg).get("nms", {}).get("iou_threshold", 1),
        }
        if spacings := getattr(getattr(model, "bbox_head", None), "voter_spacings", None):
            fields |= {"box_voting": True, "voter_spacings": spacings}
        return fields

    def is_exportable(self, model: Any) -> bool:
        return hasattr(getattr(model, "bbox_head", None), "decode")

    def outputs(
        self, model: Any, batch: Tensor, size: tuple[int, int], held: Tensor | None
    ) -> dict[str, Tensor]:
        if self.is_exportable(model):
            scores, boxes = model.bbox_head.decode(*model.bbox_head(model.extract_feat(batch)))
            return {"scores": scores[0], "boxes": boxes[0]}

        found = self._detect(model, batch, size)
        scores = (
            F.one_hot(found.labels, max(found.labels.tolist(), default=0) + 1)
            * found.scores[:, None]
        )
        return {"scores": scores, "boxes": found.bboxes}

    def keep(self, records: dict[str, list], folder: Path) -> dict[str, Any]:
        with atomic_path(folder / MATCHES) as partial:
            np.savez_compressed(partial, **asdict(join_matches(records[self.metric])))
        return {}

    def pool(self, results: Sequence[dict], folders: Sequence[Path]) -> dict[str, float]:
        folds = [BoxMatches(**np.load(folder / MATCHES)) for folder in folders]
        # Each fold has its own threshold; measured from there, all have the threshold 0.
        shifted = [
            replace(fold, scores=fold.scores - result["scores"]["box/score_threshold"])
            for fold, result in zip(folds, results, strict=True)
        ]
        ranked, counted = (score_boxes(each, results[0]["classes"], 0) for each in (folds, shifted))
        return flat_scores(counted | {key: ranked[key] for key in Boxes.headline_scores}, "box/")

    def columns(self, classes: Sequence[str], pooled: bool) -> dict[str, str]:
        keys = {key: key for key in Boxes.headline_scores}
        if len(classes) > 1:
            keys["F1"] = "F1"
        for name in classes:
            suffix = f" {name}" if len(classes) > 1 else ""
            by_class = {"Precision": "precision", "Recall": "recall", "F1": "F1"}
            keys |= {f"{title}{suffix}": f"{key}_{name}" for title, key in by_class.items()}
        return {title: f"box/{key}" for title, key in keys.items()}

    def _detect(self, model: Any, batch: Tensor, size: tuple[int, int]) -> Any:
        """A stock detector's instances in one tile, which was `size` before padding."""
        sample = self.blank_sample(size)
        sample.set_metainfo(dict.fromkeys(["pad_shape", "batch_input_shape"], batch.shape[2:]))
        return model.predict(batch, [sample])[0].pred_instances


def _tile_size(config: dict) -> int:
    """Twice the side that the detector was trained on: GroupNorm and box sizes depend on it."""
    steps = [*pipeline_of(config, "train"), *pipeline_for_testing(config)]
    lengths = (step.get(key) for step in steps for key in ("size", "crop_size", "scale"))
    side = next((int(np.max(each)) for each in lengths if each and np.max(each) >= GRID), 512)
    side = min(max(SMALLEST_TILE, side, min(2 * side, 1024)), 2048)
    return -(-side // GRID) * GRID


def _mirrors(statistics: Statistics) -> tuple[str, ...]:
    """Leave out mirror images that the data never shows: they only slow a short training."""
    boxes = statistics.boxes
    heights = np.repeat(statistics.image_sizes[:, 0], statistics.objects.sum(axis=1))
    in_upper_half = np.mean(boxes[:, 1] + boxes[:, 3] < heights)
    if abs(in_upper_half - 0.5) > 0.25:  # sections with a surface, or an up and a down
        return ("horizontal",)
    elongation = np.log((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]))
    classes = statistics.box_classes
    leaning = max(abs(np.median(elongation[classes == each])) for each in np.unique(classes))
    return ALL_MIRRORS if leaning < 0.3 else ALL_MIRRORS[:2]  # bands keep the rolling direction
