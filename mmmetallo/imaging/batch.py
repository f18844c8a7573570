"""Applying a chain to a user's images, with a picture of its stages for each."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmmetallo.errors import InputError
from mmmetallo.files import fold, staged_folder, write_text
from mmmetallo.imaging.chain import CHAINS, STAGES, Step, apply_chain, complete_step
from mmmetallo.imaging.data_bar import data_bar_rows
from mmmetallo.imaging.finding import find_images, is_vacant
from mmmetallo.imaging.reading import count_fields, read_image, write_image
from mmmetallo.imaging.scale import read_scale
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
    paths = find_images(inputs)
    if not paths:
        raise InputError(
            f"No images in {', '.join(map(str, inputs))}. Give TIFF, PNG or JPEG files."
        )
    if not is_vacant(out):
        raise InputError(
            f"{out} is not empty. Choose a new folder, so that nothing is overwritten."
        )
    with staged_folder(out) as staging:
        return _fill(staging, paths, _common_folder(inputs), steps, bar_rows)


def _fill(
    out: Path, paths: list[Path], root: Path | None, steps: list[Step], bar_rows: int | None
) -> tuple[int, list[str]]:
    taken: set[str] = set()
    sizes: dict[str, float | None] = {}
    failures = []
    for path in tqdm(paths, unit="image", disable=None):
        try:
            fields = count_fields(path)
            for field in range(fields):
                relative = _absolute(path).relative_to(root) if root else Path(path.name)
                stem = relative.with_suffix("").as_posix() + f"_field{field + 1}" * (fields > 1)
                name = _unused_name(stem, taken)
                scale = read_scale(path, field)
                result, figure = run_stages(_read_picture(path, field, bar_rows), steps)
                write_image(out / "images" / f"{name}.png", result)
                write_image(out / "stages" / f"{name}.png", figure)
                sizes[f"{name}.png"] = scale.um_per_px if scale else None
        except InputError as error:
            failures.append(str(error))
    write_scale_table(out, sizes)
    if sizes:
        write_text(out / "chain.json", json.dumps(steps, indent=2) + "\n")
    return len(sizes), failures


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


def _read_picture(path: Path, field: int, bar_rows: int | None) -> np.ndarray:
    image = read_image(path, field)
    rows = data_bar_rows(path, image, field) if bar_rows is None else bar_rows
    if not 0 <= rows < len(image):
        raise InputError(f"{path}: cannot drop {rows} of its {len(image)} rows. Check --data-bar.")
    return image[: len(image) - rows]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  `resolve` would follow links out of the root


def _common_folder(inputs: Sequence[Path]) -> Path | None:
    try:
        folders = [_absolute(path if path.is_dir() else path.parent) for path in inputs]
        return Path(os.path.commonpath(folders))
    except ValueError:  # on several drives
        return None


def _unused_name(stem: str, taken: set[str]) -> str:
    """`a.png` beside `a.tif` or `A.png` must not share an output, on any file system."""
    name, number = stem, 1
    while (key := fold(name)) in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(key)
    return name
