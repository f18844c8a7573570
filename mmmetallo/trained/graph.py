"""A trained model as a function of one tile, the same for torch and for export."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.trained.loading import Trained


class TileGraph(nn.Module):
    """Implements `mmmetallo.tasks.result.Network` on tensors. NaN in `held` is ignored."""

    mean: Tensor
    variance: Tensor

    def __init__(self, trained: Trained) -> None:
        super().__init__()
        self.model, self.recipe = trained.model, trained.recipe
        preprocessor = trained.model.data_preprocessor
        # Pipelines load BGR, which the preprocessor may turn into RGB.
        flags = ("channel_conversion", "_channel_conversion")  # mmseg's and mmengine's
        self.takes_rgb = any(getattr(preprocessor, flag, False) for flag in flags)
        mean, std = getattr(preprocessor, "mean", 0), getattr(preprocessor, "std", 1)
        self.register_buffer("mean", (torch.zeros(3, 1, 1) + mean).flatten())
        self.register_buffer("variance", (torch.ones(3, 1, 1) * std**2).flatten())
        self.multiple = self.recipe.size_multiple(self.model)
        self.eval()

    def forward(self, image: Tensor, held: Tensor | None = None) -> dict[str, Tensor]:
        height, width = image.shape[:2]
        batch = image.float()[None].permute(0, 3, 1, 2)
        batch = batch if self.takes_rgb else batch[:, [2, 1, 0]]
        # ONNX Runtime is several times faster at this than at a subtraction and a division.
        batch = F.batch_norm(batch, self.mean, self.variance, eps=1e-12)
        if self.multiple > 1:
            right, bottom = (self.multiple - 1 - (n - 1) % self.multiple for n in (width, height))
            batch = F.pad(batch, (0, right, 0, bottom), mode=self.recipe.padding)
        return self.recipe.outputs(self.model, batch, (height, width), held)


class TorchNetwork:
    def __init__(self, graph: TileGraph, device: str) -> None:
        self.graph, self.device = graph.to(device).to(memory_format=torch.channels_last), device

    @torch.no_grad()
    def __call__(self, tile: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        inputs = (torch.tensor(x, device=self.device) for x in (tile, held) if x is not None)
        return {name: value.cpu().numpy() for name, value in self.graph(*inputs).items()}
