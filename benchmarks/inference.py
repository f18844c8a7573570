"""The shipped model as `analyze` runs it, beside the same network in mmseg's `inference_model`.

Ours also finds its scale, so the two masks differ a little.
"""

import tempfile

import numpy as np
from timing import Options, apart, best_seconds, compare

from mmmetallo.inference import load_model
from mmmetallo.synth import generate_carbides


def field(side: int) -> np.ndarray:
    """One generated field, mirrored out to `side`."""
    grey = generate_carbides(np.random.default_rng(5), 512)[0]
    return np.pad(grey, (0, side), mode="symmetric")[:side, :side].copy()


def mmseg_seconds(side: int, mask_file: str) -> float:
    from mmseg.apis import inference_model, init_model

    from mmmetallo.compat import configs_dir

    model = init_model(configs_dir() / "maunet/maunet_shipped.py", "mmmetallo://carbides", "cpu")
    image, found = np.dstack([field(side)] * 3), []
    seconds = best_seconds(lambda: found.append(inference_model(model, image).pred_sem_seg), 2)
    np.save(mask_file, found[0].data[0].numpy() > 0)
    return seconds


def compare_at(side: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        peer = apart(mmseg_seconds, side, f"{scratch}/mask.npy")
        theirs = np.load(f"{scratch}/mask.npy")
    model, image, found = load_model("carbides"), field(side), []
    ours = best_seconds(lambda: found.append(model.predict(image).mask > 0), 2)
    iou = (found[0] & theirs).sum() / (found[0] | theirs).sum()
    work = f"The shipped MAUNet, {side} px (mask IoU {iou:.3f})"
    compare(work, ours, peer, "mmseg's `inference_model`")


def inference(options: Options) -> None:
    for side in (256, 512) if options.small else (512, 4096):
        compare_at(side)
