"""A trained model as a function of one tile, the same for torch and for export."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mmmetallo.deploy.cards import is_maunet
from mmmetallo.deploy.runs import Run
from mmmetallo.inference.card import GRID


class TileGraph(nn.Module):
    """Implements `mmmetallo.inference.model.Network` on tensors. NaN in `held` holds nothing."""

    mean: Tensor
    variance: Tensor

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.model: Any = run.model
        self.class_count = len(run.classes)
        self.is_segmentor = run.is_segmentor
        self.is_traceable = run.is_segmentor or hasattr(
            getattr(run.model, "bbox_head", 0), "decode"
        )
        preprocessor = run.model.data_preprocessor
        # Pipelines load BGR, which the preprocessor may turn into RGB.
        flags = ("channel_conversion", "_channel_conversion")  # mmseg's and mmengine's
        self.takes_rgb = any(getattr(preprocessor, flag, False) for flag in flags)
        mean, std = getattr(preprocessor, "mean", 0), getattr(preprocessor, "std", 1)
        self.register_buffer("mean", (torch.zeros(3, 1, 1) + mean).flatten())
        self.register_buffer("variance", (torch.ones(3, 1, 1) * std**2).flatten())
        self.multiple = self._size_multiple(run)
        self.eval()

    def forward(self, image: Tensor, held: Tensor | None = None) -> dict[str, Tensor]:
        height, width = image.shape[:2]
        batch = image.float()[None].permute(0, 3, 1, 2)
        batch = batch if self.takes_rgb else batch[:, [2, 1, 0]]
        # ONNX Runtime is several times faster at this than at a subtraction and a division.
        batch = F.batch_norm(batch, self.mean, self.variance, eps=1e-12)
        if self.multiple > 1:
            right, bottom = (self.multiple - 1 - (n - 1) % self.multiple for n in (width, height))
            mode = "replicate" if self.is_segmentor else "constant"
            batch = F.pad(batch, (0, right, 0, bottom), mode=mode)
        if self.is_segmentor:
            return self._segment(batch, height, width, held)
        return self._detect(batch, height, width)

    def _segment(
        self, batch: Tensor, height: int, width: int, held: Tensor | None
    ) -> dict[str, Tensor]:
        with _holding_pools(self.model, held) as pooled:
            logits = self.model.encode_decode(batch, [{"img_shape": batch.shape[2:]}])
        if self.model.out_channels == 1:
            cut = torch.logit(torch.tensor(self.model.decode_head.threshold)).item()
            logits = torch.cat([torch.full_like(logits, cut), logits], dim=1)
        outputs = {"logits": logits[0, :, :height, :width]}
        return outputs | {"pooled": torch.cat(pooled)} if pooled else outputs

    def _detect(self, batch: Tensor, height: int, width: int) -> dict[str, Tensor]:
        if self.is_traceable:
            head = self.model.bbox_head
            scores, boxes = head.decode(*head(self.model.extract_feat(batch)))
            return {"scores": scores[0], "boxes": boxes[0]}

        from mmdet.structures import DetDataSample

        sizes: dict = dict.fromkeys(["img_shape", "ori_shape"], (height, width))
        sizes |= dict.fromkeys(["pad_shape", "batch_input_shape"], tuple(batch.shape[2:]))
        sample = DetDataSample(metainfo=sizes | {"scale_factor": (1.0, 1.0)})
        found = self.model.predict(batch, [sample])[0].pred_instances
        scores = F.one_hot(found.labels, self.class_count) * found.scores[:, None]
        return {"scores": scores, "boxes": found.bboxes}

    def _size_multiple(self, run: Run) -> int:
        """MAUNetHead takes any size, but its logits must cover whole pixels to stay in place."""
        if not (run.is_segmentor and is_maunet(run)):
            return GRID
        levels = self.model.extract_feat(torch.zeros(1, 3, GRID, GRID))
        return GRID // self.model.decode_head(levels).shape[-1]


@contextmanager
def _holding_pools(model: nn.Module, held: Tensor | None) -> Iterator[list[Tensor]]:
    """Yield a list that collects each global pooling's result, for which `held` may stand in."""
    pooled: list[Tensor] = []

    def hold(_module: nn.Module, _inputs: Any, own: Tensor) -> Tensor:
        if held is not None:
            start = sum(map(len, pooled))
            given = held[start : start + int(own.shape[1])].view(1, -1, 1, 1)
            own = torch.where(given.isnan(), own, given)
        pooled.append(own.flatten())
        return own

    with ExitStack() as hooks:
        for module in filter(_pools_globally, model.modules()):
            hooks.enter_context(module.register_forward_hook(hold))
        yield pooled


def _pools_globally(module: nn.Module) -> bool:
    is_adaptive = isinstance(module, nn.AdaptiveAvgPool2d) and module.output_size in (1, (1, 1))
    return is_adaptive or type(module).__name__ == "GlobalMaxPool"
