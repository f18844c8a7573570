"""PRPCA's quality against a 3x3 median, and its speed against a float64 full-SVD ADMM.

MMMETALLO_DATA=DATA python benchmarks/prpca.py   gives the first, all.py the second.
"""

import math
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from timing import Options, best_seconds, compare

from mmmetallo.imaging import find_images, prpca, read_image, read_raw, to_grey
from mmmetallo.imaging.impulses import suspect_impulses

DATA = Path(os.environ["MMMETALLO_DATA"])
FOLDERS = (
    "carbides/images",
    "uhcs/images",
    "superalloy/test",
    "cast_iron",
    "meltpool/data/validation",
)
# PRPCA's constants were chosen on these and on superalloy/train, so none of them is scored.
TUNED_ON = {"800C-24H-Q-2", "970C-5M-Q-1", "uhcs0006", "uhcs0579", "Sample_A"}
Filter = Callable[[np.ndarray], np.ndarray]


def held_out(folder: str) -> list[Path]:
    return [path for path in find_images([DATA / folder]) if path.stem not in TUNED_ON][:8]


def add_impulses(image: np.ndarray, share: float, any_value: bool = False) -> np.ndarray:
    random = np.random.default_rng(0)
    values = (
        random.integers(0, 256, image.shape)
        if any_value
        else 255 * random.integers(0, 2, image.shape)
    )
    return np.where(random.random(image.shape) < share, values, image).astype(np.uint8)


def median(image: np.ndarray) -> np.ndarray:
    return cv2.medianBlur(image, 3)


def switching_median(image: np.ndarray) -> np.ndarray:
    """PRPCA's screening without its low-rank part, to show what each of them adds."""
    return np.where(suspect_impulses(image), median(image), image)


def quality() -> None:
    filters: dict[str, Filter] = {"median": median, "switching": switching_median, "prpca": prpca}
    noises = {"2 % s&p": (0.02, False), "5 % s&p": (0.05, False), "5 % random": (0.05, True)}
    print(f"Mean PSNR in dB: {' / '.join(filters)}. Each image counts as it is and as a negative.")
    for folder in FOLDERS:
        images = [to_grey(read_image(path))[:512, :512] for path in held_out(folder)]
        images += [255 - image for image in images]
        cells = []
        for label, noise in noises.items():
            pairs = [(image, add_impulses(image, *noise)) for image in images]
            scores = [
                np.mean([cv2.PSNR(a, apply(b)) for a, b in pairs]) for apply in filters.values()
            ]
            cells.append(f"{label}: {' / '.join(f'{score:.1f}' for score in scores)}")
        print(f"{folder:26}{len(images) // 2} images   " + "   ".join(cells))
    for name, apply in filters.items():
        kept = [contrast_kept(path, apply) for path in held_out(FOLDERS[0])]
        print(f"Carbide contrast kept, {name}: mean {np.mean(kept):.1%}, least {min(kept):.1%}")


def contrast_kept(path: Path, apply: Filter) -> float:
    image = to_grey(read_image(path))
    inside = read_raw(DATA / "carbides/labels" / path.name)[0] == 1
    after, before = (x[inside].mean() - x[~inside].mean() for x in (apply(image), image))
    return after / before


def full_svd_admm(image: np.ndarray, screened: bool) -> Iterator[np.ndarray]:
    """The iterates of robust PCA by the usual inexact ALM, on the whole image in float64.

    Plain, it has twice the paper's lambda, which suits it best. Screened, it may change only the
    pixels that ours may, and has our lambda.
    """
    data = image / 255
    free = suspect_impulses(image) if screened else True
    lam = (0.5 if screened else 2) / math.sqrt(max(image.shape))
    sparse, dual = np.zeros_like(data), np.zeros_like(data)
    penalty = 1.25 / np.linalg.norm(data)
    while True:
        left, values, right = np.linalg.svd(data - sparse + dual / penalty, full_matrices=False)
        residual = data - (left * np.maximum(values - 1 / penalty, 0)) @ right + dual / penalty
        sparse = (residual - residual.clip(-lam / penalty, lam / penalty)) * free
        dual, penalty = penalty * (residual - sparse), 1.5 * penalty
        yield np.rint(255 * (data - sparse).clip(0, 1)).astype(np.uint8)


def race(clean: np.ndarray) -> None:
    """A peer stops on matching our PSNR, after 30 iterations, or after 6 s. The better counts."""
    noisy = add_impulses(clean, 0.05)
    target, ours = cv2.PSNR(clean, prpca(noisy)), best_seconds(lambda: prpca(noisy))
    peers = []
    for screened in (False, True):
        start, best, needed = time.perf_counter(), 0.0, 0.0
        for iteration, result in enumerate(full_svd_admm(noisy, screened), 1):
            seconds, score = time.perf_counter() - start, cv2.PSNR(clean, result)
            if score > best + 0.05:
                best, needed = score, seconds
            if score >= target or iteration == 30 or seconds > 6:
                break
        peers.append((best, needed))
    best, needed = max(peers)
    name = f"Float64 full-SVD ADMM, to {best:.1f} dB"
    compare(f"PRPCA, {len(clean)} px, to {target:.1f} dB", ours, needed, name)


def speed(options: Options) -> None:
    tiles = [read_image(path)[:256, :512] for path in held_out("uhcs/images")]
    for side in (512,) if options.small else (512, 2048):
        # Rolled, so that a repeated tile does not lower the mosaic's rank.
        parts = [
            np.roll(tiles[k % 8], (k // 8 * 61, k // 8 * 97), (0, 1))
            for k in range(side**2 // 2**17)
        ]
        race(np.hstack(np.split(np.vstack(parts), side // 512)))


if __name__ == "__main__":
    quality()
