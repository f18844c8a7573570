"""What a protocol's data holds, found out before anything is trained on it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mmengine.config import Config
from mmengine.evaluator import Evaluator
from mmengine.registry import DATASETS

from mmmetallo.datasets import SegmentationFolder
from mmmetallo.datasets.pipelines import sources
from mmmetallo.errors import InputError
from mmmetallo.training.testing import lacking_threshold


@dataclass(frozen=True)
class Data:
    classes: list[str]
    digests: dict[str, str]  # of each split's images and labels, wherever they are stored
    test_images: list[str]
    threshold_on_test: bool  # the validation set, which sets a threshold, holds test images


class _Image(NamedTuple):
    name: str
    digest: str  # with its labels


def inspect_data(cfg: Config) -> Data:
    splits = {name: _images(cfg[f"{name}_dataloader"]) for name in ("train", "test")}
    if lacking_threshold(Evaluator(cfg.test_evaluator)):
        try:
            if not cfg.get("val_dataloader"):
                raise InputError("There is no val_dataloader.")
            splits["val"] = _images(cfg.val_dataloader)
        except InputError as error:
            raise InputError(
                f"{error} The score threshold is chosen on validation images: name some with "
                "the datasets' `val`, or give BoxDiceMetric a score_threshold."
            ) from error
    if leaked := [path for path, _ in splits["test"].keys() & splits["train"].keys()]:
        raise InputError(f"{min(leaked)} is both a training and a test image.")
    return Data(
        classes=list(DATASETS.build(cfg.test_dataloader.dataset).metainfo["classes"]),
        digests={
            name: _digest([each.digest for each in images.values()])
            for name, images in splits.items()
        },
        test_images=[each.name for each in splits["test"].values()],
        threshold_on_test=bool(splits["test"].keys() & splits.get("val", {}).keys()),
    )


def _images(loader: Any) -> dict[tuple[Path, int], _Image]:
    """By file and page."""
    images = {}
    for source in sources(loader.dataset):
        dataset = DATASETS.build(source)
        for index in range(len(dataset)):
            info = dataset.get_data_info(index)
            files = [value for key, value in info.items() if key.endswith("_path") and value]
            parts = [_hash(Path(file).read_bytes()) for file in files]
            parts += [dataset.metainfo.get("classes"), info.get("instances")]
            sample = dataset.samples[info["img_id"]] if hasattr(dataset, "samples") else None
            if sample and isinstance(dataset, SegmentationFolder):
                parts.append(_hash(sample.read_mask().tobytes()))
            path = Path(info["img_path"]).resolve()
            name, page = (sample.name, sample.field.page) if sample else (path.name, 0)
            images[path, page] = _Image(name, _digest(parts))
    return images


def _digest(parts: list) -> str:
    return _hash(json.dumps(parts, default=str).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
