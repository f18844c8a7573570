"""Segmentors: MAUNet, and any other of mmsegmentation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np
import torch
from mmengine.config import Config
from torch import Tensor

from mmmetallo.imaging.draw import IGNORED, draw_mask, hatch
from mmmetallo.imaging.tiling import GRID
from mmmetallo.labels import SPARSE_SHARE, Sample, Statistics, is_sparse
from mmmetallo.recipes.global_pools import holding_pools
from mmmetallo.recipes.plan import (
    ALL_MIRRORS,
    ZOOM,
    Plan,
    needs_denoising,
    settle_crop,
    settle_scale,
)
from mmmetallo.recipes.recipe import Predict, Recipe
from mmmetallo.sampling import evenly
from mmmetallo.tasks import Masks, Result
from mmmetallo.tasks.masks.clean_up import Example, choose_clean_up
from mmmetallo.tasks.masks.magnification import thickness
from mmmetallo.tasks.masks.scores import score_circularity, score_masks
from mmmetallo.tasks.result import flat_scores

# In pixels at the network's input.
AMPLE_THICKNESS = 32  # the thinnest class gains nothing from more
PARTICLE_THICKNESS = 24  # thinner classes need little context
FINE_THICKNESS = 8  # a class this thin needs the decoder to reach full resolution
RARE_PIXEL_SHARE = 0.1
LONGEST_HEAD_START = 50  # times the usual weight
MASKS_TO_MEASURE = 24
PIXELS_TO_CALIBRATE_ON = 4_000_000
WIDE_MARGIN = 128  # stock segmentors see much further than a U-Net
STORED_AS = {"ClassDiceMetric": "confusions", "RoCMetric": "circularities"}


class MaskRecipe(Recipe):
    task: ClassVar[type[Result]] = Masks
    name, base, scope = "maunet", "_base_/models/maunet_r18.py", "mmseg"
    dataset, pack, metric = "SegmentationFolder", "PackSegInputs", "ClassDiceMetric"
    curves = "seg/mIoU", "seg/accuracy"
    padding = "replicate"

    def takes(self, model: dict) -> bool:
        return "decode_head" in model

    def head_classes(self, background: str, classes: Sequence[str]) -> tuple[str, ...]:
        return background, *classes

    def blank_sample(self, size: tuple[int, ...]) -> Any:
        from mmseg.structures import SegDataSample

        return SegDataSample(metainfo={"img_shape": size, "ori_shape": size})

    def draw_targets(self, image: np.ndarray, sample: Any) -> np.ndarray:
        mask = sample.gt_sem_seg.data[0].byte().numpy()
        mask = cv2.resize(mask, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return hatch(draw_mask(image, mask * (mask != IGNORED)), mask != IGNORED)

    def plan(self, statistics: Statistics) -> Plan:
        """Fine particles need every pixel and little context; wide phases need the reverse."""
        masks = [each.read_mask() for each in evenly(statistics.samples, MASKS_TO_MEASURE)]
        widths = _thickness(masks)
        scale = settle_scale(min(AMPLE_THICKNESS / widths.min(), 1), statistics)
        only_particles = widths[1:].max(initial=0) * scale < PARTICLE_THICKNESS
        fine = only_particles or widths.min() * scale < FINE_THICKNESS
        shares = enumerate((each.pixel_share for each in statistics.classes), 1)
        rare = tuple(index for index, share in shares if 0 < share < RARE_PIXEL_SHARE)
        plan = Plan(
            scale=scale,
            crop=settle_crop(128 if only_particles else 224, scale, statistics),
            strides=(1, 2, 4, 8, 16) if fine else (2, 4, 8, 16),
            denoise=needs_denoising(statistics),
            mirrors=ALL_MIRRORS,
            focus_classes=rare,
        )
        if statistics.ignored_share > SPARSE_SHARE:  # a view that holds no label teaches nothing
            return replace(plan, focus_classes=tuple(range(len(statistics.classes) + 1)), focus=1.0)
        if rare:
            plan = replace(plan, head_start=_head_start(statistics))
        if only_particles and len(statistics.classes) == 1:  # several may differ by size alone
            return replace(plan, particle_diameters=_known_diameters(masks, scale))
        return plan

    def fit_any_network(self, cfg: Config, plan: Plan) -> None:
        padding = {"size_divisor": GRID}
        cfg.model.data_preprocessor.update(size=None, **padding, test_cfg=padding)
        cfg.model_card.particle_diameters = plan.particle_diameters

    def fit_own_network(self, cfg: Config, plan: Plan) -> None:
        """The base reaches stride 1; leave out the levels that are not needed."""
        head = cfg.model.decode_head
        head.in_channels = head.in_channels[-len(plan.strides) :]
        cfg.model.backbone.skip_channels = head.in_channels[:-1]
        _, entropy = head.loss_decode
        entropy.head_start = plan.head_start
        # Padding misleads a segmentor near the border, and ours needs next to none.
        cfg.model.data_preprocessor.test_cfg = {"size_divisor": plan.strides[0]}
        cfg.model_card.flips = ("half_turn",)

    def calibrate(
        self, scores: dict[str, float], samples: Sequence[Sample], predict: Predict
    ) -> dict[str, Any]:
        classes = max(index for index in samples[0].indices.values() if index != IGNORED)
        most = PIXELS_TO_CALIBRATE_ON // math.prod(samples[0].frame)
        examples = []
        for sample in evenly(samples, min(max(most, 2), MASKS_TO_MEASURE)):
            if is_sparse(truth := sample.read_mask()):  # strokes tell nothing of particles' sizes
                continue
            found = predict(sample, speck_areas=(), speck_confidences=(0,) * classes)
            if isinstance(found, Masks) and found.confidence is not None:  # none for a blank image
                examples.append(Example(truth, found.mask, found.confidence))
        return choose_clean_up(examples, classes) if examples else {}

    def card_fields(self, model: Any, config: dict, classes: Sequence[str]) -> dict[str, Any]:
        fields = {"background": classes[0], "classes": classes[1:]}
        return fields if _is_maunet(model) else fields | {"tile_margin": WIDE_MARGIN}

    def size_multiple(self, model: Any) -> int:
        """MAUNetHead takes any size, but its logits must cover whole pixels to stay in place."""
        if not _is_maunet(model):
            return GRID
        levels = model.extract_feat(torch.zeros(1, 3, GRID, GRID))
        return GRID * model.decode_head.upscale // model.decode_head(levels).shape[-1]

    def outputs(
        self, model: Any, batch: Tensor, size: tuple[int, int], held: Tensor | None
    ) -> dict[str, Tensor]:
        with holding_pools(model, held) as pooled:
            logits = model.encode_decode(batch, [{"img_shape": batch.shape[2:]}])
        if model.out_channels == 1:
            cut = torch.logit(torch.tensor(model.decode_head.threshold)).item()
            logits = torch.cat([torch.full_like(logits, cut), logits], dim=1)
        outputs = {"logits": logits[0, :, : size[0], : size[1]]}
        return outputs | {"pooled": torch.cat(pooled)} if pooled else outputs

    def keep(self, records: dict[str, list], folder: Path) -> dict[str, Any]:
        kept = STORED_AS.keys() & records.keys()
        return {STORED_AS[metric]: np.array(records[metric]).tolist() for metric in sorted(kept)}

    def pool(self, results: Sequence[dict], folders: Sequence[Path]) -> dict[str, float]:
        confusions, circularities = (
            [image for result in results for image in result.get(key, [])]
            for key in STORED_AS.values()
        )
        scores = flat_scores(score_masks(np.array(confusions), results[0]["classes"]), "seg/")
        if circularities:
            scores |= flat_scores(score_circularity(circularities), "roc/")
        return scores

    def columns(self, classes: Sequence[str], pooled: bool) -> dict[str, str]:
        keys = {"Dice": "Dice", "IoU": "IoU"}
        if len(classes) > 2:
            keys |= {"mIoU": "mIoU"} | {f"IoU {name}": f"IoU_{name}" for name in classes}
        if len(classes) > 2 and pooled:
            for rule, key in (("labelled", "IoU_by_labelled_image"), ("either", "IoU_by_image")):
                keys[f"Image mIoU ({rule})"] = f"image_mIoU_{rule}"
                keys |= {f"Image IoU {name} ({rule})": f"{key}_{name}" for name in classes}
        columns = {title: f"seg/{key}" for title, key in keys.items()}
        return columns | {"RoC predicted": "roc/predicted", "RoC true": "roc/true"}


def _is_maunet(model: Any) -> bool:
    return type(model.decode_head).__name__ in ("MAUNetHead", "MAUNetInstanceHead")


def _head_start(statistics: Statistics) -> tuple[float, ...]:
    """At first, a rare class weighs as much as if it were not rare."""
    shares = np.array([each.pixel_share for each in statistics.classes])
    known = shares.clip(RARE_PIXEL_SHARE / LONGEST_HEAD_START, RARE_PIXEL_SHARE)
    return 1.0, *(RARE_PIXEL_SHARE / known).round(1).tolist()


def _known_diameters(masks: list[np.ndarray], scale: float) -> tuple[float, ...]:
    """The range of the images' particles, widened as training varies the magnification."""
    each = [float(own[1] * scale) for mask in masks if len(own := _thickness([mask])) > 1]
    return (round(min(each) / ZOOM, 1), round(max(each) * ZOOM, 1)) if each else ()


def _thickness(masks: list[np.ndarray]) -> np.ndarray:
    """Of each class that shows."""
    area, edges = np.zeros((2, 256))
    for mask in masks:
        area += np.bincount(mask.ravel(), minlength=256)
        for one, other in ((mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1])):
            differs = one != other
            edges += np.bincount(np.concatenate([one[differs], other[differs]]), minlength=256)
    return np.array([thickness(area[k], edges[k]) for k in np.flatnonzero(area[:IGNORED])])
