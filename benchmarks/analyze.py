"""Whole `mmmetallo analyze` processes on generated images, with their peak memory."""

import tempfile
from pathlib import Path

import numpy as np
from timing import Options, Usage, compare, process_usage, row

from mmmetallo.imaging import write_image
from mmmetallo.synth.examples import SPECIMENS

EXAMPLES = {  # for each ready model
    "carbides": "carbides/spheroidised",
    "grains": "grains/annealed",
    "particles": "powder/batch-1",
    "cast-iron": "cast-iron/heat-1",
    "threshold": "cast-iron/heat-1",
}


def example(specimen: str, side: int) -> np.ndarray:
    """Its four fields side by side, cut or mirrored out to this side."""
    fields = SPECIMENS[specimen]()
    whole = np.block([fields[:2], fields[2:]])
    return np.pad(whole, (0, side), mode="symmetric")[:side, :side].copy()


def analyze(count: int, side: int, model: str = "carbides") -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        images, out = Path(scratch, "images"), Path(scratch, "out")
        whole = example(EXAMPLES[model], side + count)
        for shift in range(count):
            write_image(images / f"{shift}.png", whole[shift : shift + side, :side])
        options = "--model", model, "--pixel-size", "1um", "--out", out
        return process_usage("-m", "mmmetallo", "analyze", images, *options)


def start(options: Options) -> None:
    imports = "import torch, mmengine.runner"
    ours = min(analyze(1, 256).seconds for _ in range(3))
    peer = min(process_usage("-c", imports).seconds for _ in range(2))
    compare("`analyze` on one 256 px image, whole process", ours, peer, f"`{imports}`")


def mosaic(options: Options) -> None:
    sides = (100, 300) if options.small else (3162, 10_000)
    fewer, pixels = (f"{side**2 / 1e6:.3g} megapixels" for side in sides)
    for model in EXAMPLES:
        less, more = (analyze(1, side, model) for side in sides)
        row(f"`analyze --model {model}` on {pixels}", more, f"{fewer}: {less}")


def fields(options: Options) -> None:
    counts = (2, 20) if options.small else (100, 1000)
    few, many = (analyze(count, 256) for count in counts)
    work = f"`analyze` on {counts[1]:,} fields of 256 px"
    row(work, many, f"{counts[0]} fields: {few}")
