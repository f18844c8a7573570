"""The two networks whose features the trunk learns to give in one quick pass."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models import resnet18

from mmmetallo.compat.pretrained import load_from_hub

DINO_LAYERS, DINO_HEADS, DINO_PATCH = 6, 6, 14  # its later layers know objects, not textures


class ResNetStages(nn.Module):
    """The maps of ImageNet's ResNet-18 at strides 4, 8 and 16."""

    def __init__(self) -> None:
        super().__init__()
        whole = resnet18()
        whole.load_state_dict(load_from_hub("hf://timm/resnet18.a1_in1k"))
        first = nn.Sequential(whole.conv1, whole.bn1, whole.relu, whole.maxpool, whole.layer1)
        self.stages = nn.ModuleList([first, whole.layer2, whole.layer3])

    def forward(self, features: Tensor) -> list[Tensor]:
        return [features := stage(features) for stage in self.stages]


@torch.no_grad()
def teach(tiles: Tensor) -> list[Tensor]:
    """ResNet-18's maps, averaged over quarter turns. The coarsest also holds DINOv2's."""
    views = [
        [each.rot90(-turns, (2, 3)) for each in _resnet()(tiles.rot90(turns, (2, 3)))]
        for turns in range(4)
    ]
    fine, middle, coarse = (torch.stack(stage).mean(0) for stage in zip(*views, strict=True))
    cells = torch.linspace(-1, 1, coarse.shape[-1])
    grid = torch.stack(torch.meshgrid(cells, cells, indexing="xy"), -1)
    grid = grid.expand(len(tiles), -1, -1, -1)
    dino = F.grid_sample(_dino(tiles), grid, padding_mode="border", align_corners=False)
    return [fine, middle, torch.cat([coarse, dino], dim=1)]


def _dino(tiles: Tensor) -> Tensor:
    patches = F.conv2d(tiles, *_layer("embeddings.patch_embeddings.projection"), DINO_PATCH)
    images, width, *size = patches.shape
    weights = _dino_weights()
    first, places = weights["embeddings.position_embeddings"].tensor_split([1], dim=1)
    patches += F.interpolate(places.mT.unflatten(2, (37, 37)), size, mode="bicubic")
    summary = (weights["embeddings.cls_token"] + first).expand(images, -1, -1)
    tokens = torch.cat([summary, patches.flatten(2).mT], dim=1)
    for index in range(DINO_LAYERS):
        tokens = _block(tokens, f"encoder.layer.{index}")
    return F.layer_norm(tokens[:, 1:], [width]).mT.unflatten(2, size)


def _block(tokens: Tensor, name: str) -> Tensor:
    def linear(values: Tensor, part: str) -> Tensor:
        return F.linear(values, *_layer(f"{name}.{part}"))

    def normed(part: str) -> Tensor:
        return F.layer_norm(tokens, tokens.shape[-1:], *_layer(f"{name}.{part}"), 1e-6)

    query, key, value = (
        linear(normed("norm1"), f"attention.attention.{part}").unflatten(2, (DINO_HEADS, -1))
        for part in ("query", "key", "value")
    )
    heads = F.scaled_dot_product_attention(*(each.transpose(1, 2) for each in (query, key, value)))
    attended = linear(heads.transpose(1, 2).flatten(2), "attention.output.dense")
    tokens = tokens + _dino_weights()[f"{name}.layer_scale1.lambda1"] * attended
    mixed = linear(F.gelu(linear(normed("norm2"), "mlp.fc1")), "mlp.fc2")
    return tokens + _dino_weights()[f"{name}.layer_scale2.lambda1"] * mixed


def _layer(name: str) -> tuple[Tensor, Tensor]:
    return _dino_weights()[f"{name}.weight"], _dino_weights()[f"{name}.bias"]


@cache
def _dino_weights() -> dict[str, Tensor]:
    return load_from_hub("hf://facebook/dinov2-small")


@cache
def _resnet() -> ResNetStages:
    return ResNetStages().eval().to(memory_format=torch.channels_last)
