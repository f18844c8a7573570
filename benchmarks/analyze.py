"""Time whole `mmmetallo analyze` processes on generated images, with their peak memory.

Needs Linux or macOS. The defaults are the sizes of the targets, and take minutes with a network.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.imaging import write_image


def generate(side: int, seed: int) -> np.ndarray:
    """Bright blobs on a noisy matrix. Mosaics repeat one tile."""
    rng = np.random.default_rng(seed)
    tile = min(side, 2500)
    smooth = cv2.GaussianBlur(rng.standard_normal((tile, tile), np.float32), (0, 0), 5)
    image = cv2.GaussianBlur(np.where(smooth > smooth.std(), 190.0, 80.0), (0, 0), 1)
    image = (image + rng.normal(0, 8, image.shape)).clip(0, 255).astype(np.uint8)
    return np.pad(image, (0, side - tile), mode="wrap")


def report(title: str, *arguments: str | Path) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{title} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{title:<34}{seconds:7.2f} s {cpu:7.2f} s CPU {megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["start", "fields", "mosaic"], nargs="?", default="start")
    parser.add_argument("--model", default="carbides")
    args = parser.parse_args()
    if args.case == "start":
        report("import torch, mmengine.runner", "-c", "import torch, mmengine.runner")
    sizes = {
        "start": [(1, 256)],
        "fields": [(100, 256), (1000, 256)],
        "mosaic": [(1, 5000), (1, 10_000)],
    }
    for count, side in sizes[args.case]:
        with tempfile.TemporaryDirectory() as scratch:
            images, out = Path(scratch, "images"), Path(scratch, "out")
            for seed in range(count):
                write_image(images / f"{seed}.png", generate(side, seed))
            command = "-m", "mmmetallo", "analyze", images, "--out", out, "--model", args.model
            report(f"{count} of {side} x {side} px", *command)
            if args.case == "fields":
                report("  the same again, unchanged", *command)
                print(f"  report.html {(out / 'report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
