"""A model card from what a run's config says about its training."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.datasets.preprocessing import chain_of
from mmmetallo.deploy.runs import Run
from mmmetallo.errors import InputError
from mmmetallo.imaging import find_images, image_size
from mmmetallo.inference.card import GRID, ModelCard

SIZES_TO_READ = 50
WIDE_MARGIN = 128  # stock segmentors see much further than a U-Net
SMALLEST_DETECTOR_TILE = 384


def card_of(run: Run, images: Sequence[Path] = (), **overrides: Any) -> ModelCard:
    """`overrides` come before the config's `model_card`, and that before what is worked out."""
    given = run.config.get("model_card", {}) | overrides
    pipeline = _test_pipeline(run.config)
    fields: dict[str, Any] = {"preprocessing": chain_of(pipeline)}
    if "input_scale" not in given:
        fields["input_scale"] = _input_scale(run, pipeline, images)
    if run.is_segmentor:
        fields |= {"task": "segmentation", "background": run.classes[0], "classes": run.classes[1:]}
        if not is_maunet(run):
            fields["tile_margin"] = WIDE_MARGIN
    else:
        fields |= {"task": "detection", "classes": run.classes, "tile_size": _detector_tile(run)}
        test_cfg = run.config["model"].get("test_cfg") or {}
        fields["nms_iou"] = test_cfg.get("rcnn", test_cfg).get("nms", {}).get("iou_threshold", 1)
        if spacings := getattr(getattr(run.model, "bbox_head", None), "voter_spacings", None):
            fields |= {"box_voting": True, "voter_spacings": spacings}
    try:
        return ModelCard.from_fields(fields | given)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model_card of {run.checkpoint} needs mending: {error}.") from error


def is_maunet(run: Run) -> bool:
    return type(run.model.decode_head).__name__ == "MAUNetHead"


def _dataset(config: dict, split: str) -> dict:
    """A loader's dataset, from within any wrappers; of several, the first."""
    dataset = (config.get(f"{split}_dataloader") or {}).get("dataset", {})
    while "dataset" in dataset or "datasets" in dataset:
        dataset = dataset.get("dataset") or dataset["datasets"][0]
    return dataset


def _test_pipeline(config: dict) -> list[dict]:
    pipelines = (_dataset(config, split).get("pipeline") for split in ("test", "val"))
    return next(filter(None, pipelines), config.get("test_pipeline", []))


def _input_scale(run: Run, pipeline: list[dict], images: Sequence[Path]) -> float:
    """The factor by which the pipeline resized the images that the model was trained on.

    A fixed `scale` is not applied to new images, since it would shrink a mosaic's particles away.
    """
    resize = next((step for step in pipeline if "Resize" in str(step["type"])), {})
    if resize.get("scale_factor"):
        return float(np.mean(resize["scale_factor"]))
    if not resize.get("scale"):
        return 1.0
    paths = next(filter(None, map(find_images, _training_folders(run, images))), None)
    if not paths:
        raise InputError(
            f"{run.checkpoint} was trained on images resized to {resize['scale']}, and they are "
            "not where its config says, so their magnification is unknown. Add "
            "`model_card = dict(input_scale=F)` to the config in the run's folder, where F is "
            "the resized width over the original one."
        )
    sizes = np.sort([image_size(path) for path in paths[:: len(paths) // SIZES_TO_READ + 1]])
    ratios = np.sort(np.broadcast_to(resize["scale"], 2)) / sizes
    factors = ratios.min(1) if resize.get("keep_ratio") else np.sqrt(ratios.prod(1))
    return float(np.median(factors))


def _training_folders(run: Run, images: Sequence[Path]) -> Iterator[Sequence[Path]]:
    yield images
    dataset = _dataset(run.config, "train")
    prefix = dataset.get("data_prefix", {})
    folder = Path(dataset.get("data_root") or "", prefix.get("img") or prefix.get("img_path") or "")
    if folder.parts:  # a relative one starts where training ran, which is often above the run
        bases = [*run.checkpoint.resolve().parents, Path()]
        yield from ([base / folder] for base in bases if (base / folder).is_dir())


def _detector_tile(run: Run) -> int:
    """Twice the side that the detector was trained on: GroupNorm and box sizes depend on it."""
    steps = [*_dataset(run.config, "train").get("pipeline", []), *_test_pipeline(run.config)]
    lengths = (step.get(key) for step in steps for key in ("size", "crop_size", "scale"))
    side = next((int(np.max(each)) for each in lengths if each and np.max(each) >= GRID), 512)
    side = min(max(SMALLEST_DETECTOR_TILE, side, min(2 * side, 1024)), 2048)
    return -(-side // GRID) * GRID
