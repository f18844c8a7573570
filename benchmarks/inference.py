"""Time a segmentor as `analyze` runs it, beside the same weights in mmseg's `inference_model`."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.deploy import export
from mmmetallo.deploy.runs import load_run
from mmmetallo.imaging import read_image, to_grey
from mmmetallo.inference import load_model
from mmmetallo.synth import generate_carbides


def best_of(repeats: int, function: Callable, *arguments: Any) -> tuple[Any, float]:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - started)
    return result, min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of a trained MAUNet")
    parser.add_argument(
        "--sides", type=int, nargs="+", default=[512, 2048], help="mmseg needs 1 GB a megapixel"
    )
    parser.add_argument("--int8", type=Path, metavar="IMAGES", help="8 bits, proved on these")
    parser.add_argument("--image", type=Path, help="mirrored out to each side; default: generated")
    args = parser.parse_args()

    from mmengine.config import Config
    from mmseg.apis import inference_model, init_model

    run = load_run(args.run)
    peer = init_model(Config(run.config), str(run.checkpoint), device="cpu")
    with tempfile.TemporaryDirectory() as folder:
        # mmseg does not flip, so neither do we.
        images = [args.int8] if args.int8 else []
        export(args.run, Path(folder, "model.onnx"), images=images, int8=bool(images), flips=())
        ours = load_model(folder)

    generated = generate_carbides(np.random.default_rng(5), 512)[0]
    field = to_grey(read_image(args.image)) if args.image else generated
    for side in args.sides:
        grey = np.pad(field, (0, side), mode="symmetric")[:side, :side].copy()
        repeats = 5 if side < 1024 else 1
        found, our_time = best_of(repeats, ours.predict, grey)
        expected, peer_time = best_of(repeats, inference_model, peer, np.dstack([grey] * 3))
        mine, theirs = found.mask > 0, expected.pred_sem_seg.data[0].numpy() > 0
        print(
            f"{side} px: ours {our_time:.3f} s, mmseg {peer_time:.3f} s: "
            f"{peer_time / our_time:.1f} times; "
            f"mask IoU {(mine & theirs).sum() / (mine | theirs).sum():.4f}"
        )


if __name__ == "__main__":
    main()
