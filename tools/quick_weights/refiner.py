"""Train the network that mends the quick model's rough result, for one class at a time."""

import argparse
import math
from pathlib import Path

import numpy as np
import torch
from mistakes import SIDE, mistakes
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from mmmetallo.inference.quick.refining import LEAST_CHANCE, refiner_inputs
from mmmetallo.models.seg.head import MAUNetHead
from mmmetallo.models.seg.maunet import MAUNet
from mmmetallo.training.runner import Muon

BATCH, CROP, RATE = 8, 160, 8e-3
CHANNELS = (8, 16, 24, 32, 32)


class Refiner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = MAUNet(
            in_channels=2, channels=CHANNELS, first_stride=2, frequency_aware=False
        )
        self.decoder = MAUNetHead(
            num_classes=2, out_channels=1, in_channels=CHANNELS, upscale=2, attention=False
        )

    def forward(self, planes: Tensor) -> Tensor:
        """(B, 1, H, W) logits, from the class's rough evidence and the guide."""
        return self.decoder(self.encoder(planes)) + 2 * planes[:, :1]


def lessons(data: Path, count: int) -> Tensor:
    """(N, 3, SIDE, SIDE): the refiner's input for a class, and where that class really is."""
    planes = [
        np.vstack([given, [true == index]]).astype(np.float16)
        for chances, guide, true in tqdm(mistakes(data, count), "Mistakes", count, mininterval=30)
        for index, given in enumerate(refiner_inputs(chances, guide))
        if chances[index].max() > LEAST_CHANCE
    ]
    return torch.from_numpy(np.array(planes))


def batch(planes: Tensor, rng: np.random.Generator) -> Tensor:
    crops = []
    for index in rng.integers(len(planes), size=BATCH):
        top, left = rng.integers(SIDE - CROP + 1, size=2)
        crop = planes[index, :, top : top + CROP, left : left + CROP].float()
        crop[:2] *= rng.uniform(0.5, 1.1)  # on real fields, the classifier is less sure
        crops.append(crop.flip([1] * int(rng.integers(2))).rot90(int(rng.integers(4)), (1, 2)))
    return torch.stack(crops).contiguous(memory_format=torch.channels_last)


def train(planes: Tensor, steps: int) -> Refiner:
    refiner, rng = Refiner().to(memory_format=torch.channels_last), np.random.default_rng(0)
    optimiser = Muon(refiner.parameters(), weight_decay=0.02, fused=True)
    for step in (progress := tqdm(range(steps), "Refiner", mininterval=30)):
        factor = min(step / 100, (1 + math.cos(math.pi * step / steps)) / 2)
        optimiser.param_groups[0]["lr"] = RATE * factor
        given, true = batch(planes, rng).split([2, 1], dim=1)
        loss = F.binary_cross_entropy_with_logits(refiner(given), true)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        progress.set_postfix_str(f"{loss.item():.3f}", refresh=False)
    return refiner.eval()


def write(refiner: Refiner, out: Path) -> None:
    torch.onnx.export(
        refiner,
        (torch.zeros(1, 2, CROP, CROP),),
        out,
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {2: "height", 3: "width"}},
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data")
    parser.add_argument("out", type=Path, metavar="FILE.onnx")
    parser.add_argument("--views", type=int, default=2400)
    parser.add_argument("--steps", type=int, default=16_000)
    args = parser.parse_args()
    torch.manual_seed(0)
    write(train(lessons(args.data, args.views), args.steps), args.out)


if __name__ == "__main__":
    main()
