"""Distil the quick model's trunk, and write it in 8 bits. It takes 40 minutes of one core.

Stored runs name the trunk by its digest, so a new trunk must ship beside the released ones.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import onnx
import torch
from corpus import SIDE, tiles
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from teachers import ResNetStages, teach
from torch import Tensor, nn
from tqdm import tqdm

from mmmetallo.inference.quick.maps import CREDIT, LICENCE, TRUNK_STRIDES
from mmmetallo.training.runner import Muon

BATCH, CROP, RATE = 7, 145, 3e-3
WIDTHS, LOSS_WEIGHTS = (64, 128, 256), (0.4, 1, 2.5)


class Trunk(nn.Module):
    def __init__(self, outputs: list[int]) -> None:
        super().__init__()
        self.resnet = ResNetStages()
        self.heads = nn.ModuleList(map(nn.Conv2d, WIDTHS, outputs, [1] * len(WIDTHS)))
        for weights in self.heads.parameters():  # so that the first steps do not spoil the ResNet
            nn.init.zeros_(weights)

    def forward(self, image: Tensor) -> list[Tensor]:
        """(B, h, w, C) maps."""
        maps = zip(self.heads, self.resnet(image), strict=True)
        return [head(own).permute(0, 2, 3, 1) for head, own in maps]


def lessons(images: Tensor) -> list[Tensor]:
    """The teachers' maps, with each channel standardised, and without what a place alone tells."""
    taught = [[each.half() for each in teach(part)] for part in tqdm(images.split(4), "Teachers")]
    stages = [torch.cat(stage) for stage in zip(*taught, strict=True)]
    for stage in stages:
        stage -= stage.mean(0)
        variance = stage[:200].float().var((0, 2, 3), keepdim=True)
        stage /= (variance + 0.02 * variance.median()).sqrt()
    return stages


def batch(images: Tensor, targets: list[Tensor], rng: np.random.Generator) -> list[Tensor]:
    """Crops of the images and of their targets, mirrored and turned alike."""
    samples = []
    for index in rng.integers(len(images), size=BATCH):
        corner, turns = 16 * rng.integers((SIDE - CROP) // 16 + 1, size=2), int(rng.integers(4))
        mirror, sample = [1] * int(rng.integers(2)), []
        for maps, stride in zip([images, *targets], [1, *TRUNK_STRIDES], strict=True):
            (top, left), side = corner // stride, (CROP - 1) // stride + 1
            crop = maps[index, :, top : top + side, left : left + side]
            sample.append(crop.flip(mirror).rot90(turns, (1, 2)).float())
        samples.append(sample)
    return [torch.stack(each) for each in zip(*samples, strict=True)]


def distil(images: Tensor, steps: int) -> Trunk:
    targets, rng = lessons(images), np.random.default_rng(0)
    trunk = Trunk([each.shape[1] for each in targets]).to(memory_format=torch.channels_last)
    optimiser = Muon(trunk.parameters(), weight_decay=0.02, fused=True)
    for step in (progress := tqdm(range(steps), "Trunk", mininterval=30)):
        factor = min(step / 100, (1 + math.cos(math.pi * step / steps)) / 2)
        optimiser.param_groups[0]["lr"] = RATE * factor
        crops, *wanted = batch(images, targets, rng)
        pairs = zip(trunk(crops), wanted, strict=True)
        errors = torch.stack(
            [(own - true.permute(0, 2, 3, 1)).square().mean() for own, true in pairs]
        )
        optimiser.zero_grad()
        (errors @ torch.tensor(LOSS_WEIGHTS)).backward()
        optimiser.step()
        progress.set_postfix_str(str(errors.detach().numpy().round(2)), refresh=False)
    return trunk.eval().requires_grad_(False)


def narrowed(weight: Tensor) -> nn.Conv2d:
    """A head with no more outputs than inputs, and the same distances between any two results."""
    _, strengths, directions = torch.linalg.svd(weight.flatten(1), full_matrices=False)
    narrow = nn.Conv2d(len(strengths), len(strengths), 1, bias=False).requires_grad_(False)
    narrow.weight.copy_((directions.T * strengths @ directions)[..., None, None])
    return narrow


class Calibration(CalibrationDataReader):
    def __init__(self, images: Tensor) -> None:
        self.inputs = ({"image": image[None].numpy()} for image in images)

    def get_next(self) -> dict | None:
        return next(self.inputs, None)


def write(trunk: Trunk, images: Tensor, out: Path) -> None:
    trunk.heads = nn.ModuleList(narrowed(head.get_parameter("weight")) for head in trunk.heads)
    axes = {"image": {2: "height", 3: "width"}}
    torch.onnx.export(
        trunk, (images[:1],), out, input_names=["image"], dynamic_axes=axes, dynamo=False
    )
    model = onnx.load(out)
    onnx.helper.set_model_props(model, {"credit": CREDIT, "licence": LICENCE})
    onnx.save(model, out)
    quantize_static(
        out,
        out,
        Calibration(images),
        per_channel=True,
        reduce_range=True,  # with 7-bit weights, no processor's sums overflow
        activation_type=QuantType.QUInt8,
        nodes_to_quantize=[node.name for node in model.graph.node if "resnet" in node.name],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data")
    parser.add_argument("out", type=Path, metavar="FILE.onnx")
    parser.add_argument("--tiles", type=int, default=1500)
    parser.add_argument("--steps", type=int, default=4000)
    args = parser.parse_args()
    torch.manual_seed(0)
    images = torch.from_numpy(np.array(list(tiles(args.data, args.tiles))))
    trunk = distil(images, args.steps)
    torch.save(trunk.state_dict(), args.out.with_suffix(".pth"))
    write(trunk, images[:40], args.out)


if __name__ == "__main__":
    main()
