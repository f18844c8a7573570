"""Whole `mmmetallo analyze` processes on generated images, with their peak memory."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from timing import Options, Usage, compare, process_usage, row

from mmmetallo.imaging import write_image


def generate(side: int, seed: int) -> np.ndarray:
    """Bright blobs on a noisy matrix. Mosaics repeat one tile."""
    rng = np.random.default_rng(seed)
    tile = min(side, 2500)
    smooth = cv2.GaussianBlur(rng.standard_normal((tile, tile), np.float32), (0, 0), 5)
    image = cv2.GaussianBlur(np.where(smooth > smooth.std(), 190.0, 80.0), (0, 0), 1)
    image = (image + rng.normal(0, 8, image.shape)).clip(0, 255).astype(np.uint8)
    return np.pad(image, (0, side - tile), mode="wrap")


def analyze(count: int, side: int) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        images, out = Path(scratch, "images"), Path(scratch, "out")
        for seed in range(count):
            write_image(images / f"{seed}.png", generate(side, seed))
        return process_usage("-m", "mmmetallo", "analyze", images, "--out", out)


def start(options: Options) -> None:
    imports = "import torch, mmengine.runner"
    ours = min(analyze(1, 256).seconds for _ in range(3))
    peer = min(process_usage("-c", imports).seconds for _ in range(2))
    compare("`analyze` on one 256 px image, whole process", ours, peer, f"`{imports}`", "1")


def mosaic(options: Options) -> None:
    sides = (100, 300) if options.small else (3162, 10_000)
    less, more = (analyze(1, side) for side in sides)
    fewer, pixels = (f"{side**2 / 1e6:.3g} megapixels" for side in sides)
    row(f"`analyze` on {pixels}", more, f"{fewer}: {less}", target="Linear, under 2,500 MB")


def fields(options: Options) -> None:
    counts = (2, 20) if options.small else (100, 1000)
    few, many = (analyze(count, 256) for count in counts)
    work = f"`analyze` on {counts[1]:,} fields of 256 px"
    row(work, many, f"{counts[0]} fields: {few}", target="Linear, memory nearly flat")
