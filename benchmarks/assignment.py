"""SASAPD's assignment and loss beside ATSS's: `loss_by_feat` and its backward pass."""

import logging

import torch
from mmdet.registry import MODELS
from mmengine import Config, MessageHub, init_default_scope
from mmengine.structures import InstanceData
from timing import Options, best_seconds, compare

from mmmetallo.compat import configs_dir

STRIDES = (8, 16, 32, 64, 128)
COUNTS = (10, 1000)  # boxes an image


def random_boxes(count: int, side: int) -> InstanceData:
    """Boxes that together cover about the image's area, whatever their number."""
    sizes = side / count**0.5 * 2 ** (2 * torch.rand(count, 2) - 1)
    starts = torch.rand(count, 2) * (side - sizes)
    corners = torch.cat([starts, starts + sizes], dim=1)
    return InstanceData(bboxes=corners, labels=torch.randint(4, (count,)))


def loss_seconds(method: str, features: list[torch.Tensor], side: int) -> dict[int, float]:
    model = Config.fromfile(configs_dir() / f"{method}/{method}_x101_mpmid.py").model
    head = MODELS.build({**model.bbox_head, "train_cfg": model.train_cfg})
    head.init_weights()
    with torch.no_grad():
        outputs = head(features)
    leaves = [level.requires_grad_() for levels in outputs for level in levels]
    metas = [dict.fromkeys(["img_shape", "pad_shape"], (side, side))] * len(features[0])

    def seconds(count: int) -> float:
        torch.manual_seed(count)
        boxes = [random_boxes(count, side) for _ in metas]

        def step() -> None:
            losses = head.loss_by_feat(*outputs, boxes, metas).values()
            total = sum(sum(loss) if isinstance(loss, list) else loss for loss in losses)
            torch.autograd.grad(total, leaves)

        step()
        return best_seconds(step)

    return {count: seconds(count) for count in COUNTS}


def assignment(options: Options) -> None:
    init_default_scope("mmdet")
    # Late in training, SASAPD also weighs the levels.
    MessageHub.get_current_instance().update_info_dict({"iter": 9, "max_iters": 10})
    side = 128 if options.small else 512
    torch.manual_seed(0)
    features = [torch.randn(4, 256, side // stride, side // stride) for stride in STRIDES]
    ours, peer = (loss_seconds(method, features, side) for method in ("sasapd", "atss"))
    for count in COUNTS:
        work = f"Assignment and loss, batch 4, {side} px, {count:,} boxes an image"
        compare(work, ours[count], peer[count], "ATSS")


if __name__ == "__main__":
    logging.disable(logging.INFO)
    assignment(Options())
