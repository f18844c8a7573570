"""Applying a chain to a user's images, with a picture of its stages for each."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmmetallo.errors import InputError
from mmmetallo.files import staged_folder, write_text
from mmmetallo.imaging.chain import CHAINS, STAGES, Step, apply_chain, complete_step
from mmmetallo.imaging.finding import find_images, is_vacant
from mmmetallo.imaging.listing import absolute, common_folder, list_fields, output_stems, reason
from mmmetallo.imaging.reading import write_image
from mmmetallo.imaging.scale_table import write_scale_table

_PANEL, _CAPTION, _GUTTER = 512, 28, 6  # pixels


def parse_chain(text: str) -> list[Step]:
    """Steps from a chain's name, stage names joined by commas, or a JSON file of steps."""
    if text.lower().endswith(".json"):
        steps = _read_steps(Path(text))
    else:
        steps = CHAINS.get(text) or [{"name": name.strip()} for name in text.split(",")]
        if any(step["name"] not in STAGES for step in steps):
            raise InputError(
                f"Unknown chain {text!r}. Give {', '.join(CHAINS)}, a .json file,"
                f" or stages from {','.join(STAGES)}."
            )
    apply_chain(np.zeros((1, 1), np.uint8), steps)  # a bad value fails now, and not once an image
    return [complete_step(step) for step in steps]


def _read_steps(path: Path) -> list[Step]:
    example = 'Write a list such as [{"name": "sharpen", "gain": 0.5}].'
    try:
        steps = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: not JSON ({error}). {example}") from error
    if not isinstance(steps, list):
        raise InputError(f"{path}: not a list of steps. {example}")
    return steps


def preprocess_files(
    inputs: Sequence[Path], out: Path, steps: list[Step], bar_rows: int | None = None
) -> tuple[int, list[str]]:
    """Fill the new folder `out`. Returns the number of fields written, and the failures."""
    inputs = absolute(inputs)
    paths = find_images(inputs)
    if not paths:
        raise InputError(
            f"No images in {', '.join(map(str, inputs))}. Give TIFF, PNG or JPEG files."
        )
    if not is_vacant(out):
        raise InputError(
            f"{out} is not empty. Choose a new folder, so that nothing is overwritten."
        )
    fields, failed = list_fields(paths, common_folder(inputs))
    sizes: dict[str, float | None] = {}
    with staged_folder(out) as staging:
        for field, stem in tqdm(output_stems(fields).items(), unit="field", disable=None):
            try:
                size = field.um_per_px()
                result, figure = run_stages(replace(field, bar_rows=bar_rows).read().image, steps)
                write_image(staging / "images" / f"{stem}.png", result)
                write_image(staging / "stages" / f"{stem}.png", figure)
                sizes[f"{stem}.png"] = size
            except InputError as error:
                failed[field.name] = reason(error, field.path)
        write_scale_table(staging, sizes)
        if sizes:
            write_text(staging / "chain.json", json.dumps(steps, indent=2) + "\n")
    return len(sizes), [f"{name}: {cause}" for name, cause in failed.items()]


def run_stages(image: np.ndarray, steps: list[Step]) -> tuple[np.ndarray, np.ndarray]:
    """The chain's result, and an RGB picture of the input and every stage side by side."""
    panels = [_panel(image, "input")]
    for step in steps:
        image = apply_chain(image, [step])
        panels.append(_panel(image, step["name"]))
    return image, np.hstack(panels)


def _panel(image: np.ndarray, caption: str) -> np.ndarray:
    """The middle of the image at its own resolution: shrinking would hide what a filter does."""
    top, left = (max(0, (side - _PANEL) // 2) for side in image.shape[:2])
    middle = np.atleast_3d(image[top : top + _PANEL, left : left + _PANEL])
    height, width = middle.shape[:2]
    panel = np.full((_CAPTION + height, max(width, 120) + _GUTTER, 3), 255, np.uint8)
    panel[_CAPTION:, :width] = middle
    return cv2.putText(
        panel, caption, (2, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA
    )
