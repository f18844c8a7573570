"""Exporting a run as one ONNX file, checked against torch."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto

from mmmetallo.deploy.int8 import quantise
from mmmetallo.deploy.onnx_graph import halve_weights, seal, trace
from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path
from mmmetallo.imaging import Field, find_images
from mmmetallo.imaging.tiling import sample_of
from mmmetallo.inference.familiarity import fit_reference
from mmmetallo.inference.onnx_file import OnnxNetwork
from mmmetallo.ready import CARD_KEY
from mmmetallo.sampling import evenly
from mmmetallo.synth import generate_carbides
from mmmetallo.tasks import Masks
from mmmetallo.tasks.result import Network
from mmmetallo.trained.cards import card_of
from mmmetallo.trained.graph import TileGraph, TorchNetwork
from mmmetallo.trained.loading import load_trained

CHECK_SIZES = ((17, 17), (128, 96), (203, 261))  # none is the size that was traced
TOLERANCE, HALF_TOLERANCE = 2e-3, 5e-2  # of each output's largest value
REFERENCE_IMAGES, REFERENCE_VIEWS = 50, 300
INT8_IMAGES = 12


class Agreement(NamedTuple):
    difference: float  # from torch, before any change to 8 bits, over the largest output
    int8_iou: float | None


def export(
    run: str | Path,
    out: str | Path,
    config: str | Path | None = None,
    *,
    images: Sequence[str | Path] = (),
    empty_images: Sequence[str | Path] = (),
    half: bool = False,
    int8: bool = False,
    **card_fields: Any,
) -> Agreement:
    """Write a run or checkpoint to `out`, unless the export would differ from torch.

    Args:
        config: Replaces the run's own config, and is executed as Python.
        images: Training images or their folders. With them the model can tell when an image is
            unlike its training data.
        empty_images: Training images without objects. A field in which a segmentor finds nothing
            may be like these instead.
        half: Store weights as float16, which halves the file. It still computes in float32.
        int8: Run a segmentor's 3x3 layers in 8 bits, if that keeps its masks of `images`.
        card_fields: Fields of the `ModelCard`, such as `score_threshold`.
    """
    out = Path(out)
    if out.suffix.lower() != ".onnx":
        raise InputError(f"{out} does not end in .onnx. Name the file so.")
    if out.exists() and CARD_KEY.encode() not in out.read_bytes():
        raise InputError(f"{out} exists and is not an exported model. Choose another name.")
    examples, empty = _find(images), _find(empty_images)
    trained = load_trained(Path(run), Path(config) if config else None)
    if int8 and not (examples and trained.recipe.task is Masks):
        raise InputError("--int8 is for segmentors, and needs --images to prove it on.")
    card = card_of(trained, examples, **card_fields)
    model, difference = _checked_trace(TileGraph(trained), run, half=half, fold=int8)

    int8_iou = None
    if int8:
        fields = [sample_of(_read_image(path)) for path in evenly(examples, INT8_IMAGES)]
        model, int8_iou = quantise(model, replace(card, flips=()), fields)
    if half:
        model = halve_weights(model)
    if examples:
        card = replace(card, familiarity=_reference(examples))
    if empty:
        card = replace(card, empty_familiarity=_reference(empty))
    with atomic_path(out) as partial:
        partial.write_bytes(seal(model, card))
    return Agreement(difference, int8_iou)


def _checked_trace(
    graph: TileGraph, run: str | Path, *, half: bool, fold: bool
) -> tuple[ModelProto, float]:
    use_torch = "Give the run itself to `analyze --model`, which runs it through torch."
    if not graph.recipe.is_exportable(graph.model):
        raise InputError(f"{run} is a stock detector, which cannot be exported. {use_torch}")
    try:
        model = trace(graph, fold)
        content = (halve_weights(model) if half else model).SerializeToString()
        network = OnnxNetwork(content, on_cpu=True)  # a GPU would round to TF32
        difference = _largest_difference(network, TorchNetwork(graph, "cpu"))
    except Exception as error:  # from the tracer or from ONNX Runtime, which share no base
        cause = shorten(str(error), 200)
        raise InputError(f"{run} cannot be exported ({cause}). {use_torch}") from error
    if not difference <= (HALF_TOLERANCE if half else TOLERANCE):
        fix = "Export it without --half." if half else use_torch
        raise InputError(f"The export of {run} differs from torch by {difference:.1%}. {fix}")
    return model, difference


def _find(images: Sequence[str | Path]) -> list[Path]:
    found = find_images(map(Path, images))
    if images and not found:
        raise InputError(f"There are no images in {images[0]}. Name the training images.")
    return found


def _reference(images: list[Path]) -> dict:
    chosen = evenly(images, REFERENCE_IMAGES)
    return fit_reference(map(_read_image, chosen), REFERENCE_VIEWS // len(chosen))


def _read_image(path: Path) -> np.ndarray:
    return Field(path, path.name).read().image


def _largest_difference(exported: Network, original: Network) -> float:
    """Over several sizes, each with the pooled values of the one before."""
    grey = generate_carbides(np.random.default_rng(2), int(np.max(CHECK_SIZES)))[0]
    image = np.dstack([grey, grey * 0.9, grey * 0.8]).astype(np.uint8)  # tinted: order counts
    differences, held = [], None
    for height, width in CHECK_SIZES:
        tile = np.ascontiguousarray(image[:height, :width])
        expected, actual = original(tile, held), exported(tile, held)
        for name, values in expected.items():
            differences.append(abs(actual[name] - values).max() / max(abs(values).max(), 1))
        held = expected.get("pooled")
    return float(np.max(differences))
