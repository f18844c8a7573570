"""A model card from what a run's config says about its training."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.datasets.pipelines import first_source, pipeline_for_testing
from mmmetallo.datasets.preprocessing import chain_of
from mmmetallo.errors import InputError
from mmmetallo.imaging import find_images, image_size
from mmmetallo.sampling import evenly
from mmmetallo.tasks.card import ModelCard
from mmmetallo.trained.loading import Trained

SIZES_TO_READ = 50


def card_of(trained: Trained, images: Sequence[Path] = (), **overrides: Any) -> ModelCard:
    """`overrides` come before the config's `model_card`, and that before what is worked out."""
    given = trained.config.get("model_card", {}) | overrides
    pipeline = pipeline_for_testing(trained.config)
    fields: dict[str, Any] = {"task": trained.recipe.task.task, "preprocessing": chain_of(pipeline)}
    if "input_scale" not in given:
        fields["input_scale"] = _input_scale(trained, pipeline, images)
    fields |= trained.recipe.card_fields(trained.model, trained.config, trained.classes)
    try:
        return ModelCard.from_fields(fields | given)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The model_card of {trained.checkpoint} needs mending: {error}."
        ) from error


def _input_scale(trained: Trained, pipeline: list[dict], images: Sequence[Path]) -> float:
    """The factor by which the pipeline resized the images that the model was trained on.

    A fixed `scale` is not applied to new images, since it would shrink a mosaic's particles away.
    """
    resize = next((step for step in pipeline if "Resize" in str(step["type"])), {})
    if resize.get("scale_factor"):
        return float(np.mean(resize["scale_factor"]))
    if not resize.get("scale"):
        return 1.0
    paths = next(filter(None, map(find_images, _training_folders(trained, images))), None)
    if not paths:
        raise InputError(
            f"{trained.checkpoint} was trained on images resized to {resize['scale']}, and they "
            "are not where its config says, so their magnification is unknown. Add "
            "`model_card = dict(input_scale=F)` to the config in the run's folder, where F is "
            "the resized width over the original one."
        )
    sizes = np.sort([image_size(path) for path in evenly(paths, SIZES_TO_READ)])
    ratios = np.sort(np.broadcast_to(resize["scale"], 2)) / sizes
    factors = ratios.min(1) if resize.get("keep_ratio") else np.sqrt(ratios.prod(1))
    return float(np.median(factors))


def _training_folders(trained: Trained, images: Sequence[Path]) -> Iterator[Sequence[Path]]:
    yield images
    dataset = first_source(trained.config, "train")
    prefix = dataset.get("data_prefix", {})
    folder = Path(dataset.get("data_root") or "", prefix.get("img") or prefix.get("img_path") or "")
    if folder.parts:  # a relative one starts where training ran, which is often above the run
        bases = [*trained.checkpoint.resolve().parents, Path()]
        yield from ([base / folder] for base in bases if (base / folder).is_dir())
