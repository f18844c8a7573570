import math
import re
from unittest import mock

import pytest
import torch
from mmdet.structures import DetDataSample
from mmengine.logging import MessageHub
from mmengine.structures import InstanceData
from torch.utils._python_dispatch import TorchDispatchMode

from mmmetallo.errors import InputError
from mmmetallo.models import SASAPDHead

# A 16 px image has four points at stride 8 and one at stride 16. All score 0.5.
POSITIVE, NEGATIVE = 0.25 * 0.25 * math.log(2), 0.75 * 0.25 * math.log(2)


def instances(*boxes):
    corners = torch.tensor(boxes).float().view(-1, 4)
    return InstanceData(bboxes=corners, labels=torch.zeros(len(boxes), dtype=torch.long))


def losses(labelled, *, progress=0, shape=(16, 16), ignored=None, **options):
    hub = MessageHub.get_instance("head")
    hub.update_info_dict({"iter": progress * 100, "max_iters": 100})
    head = SASAPDHead(1, 4, feat_channels=4, stacked_convs=1, strides=(8, 16), **options)
    logits = [torch.zeros(1, 1, side, side, requires_grad=True) for side in (2, 1)]
    distances = [torch.full((1, 4, side, side), 4.0, requires_grad=True) for side in (2, 1)]
    result = head.loss_by_feat(logits, distances, [labelled], [{"img_shape": shape}], [ignored])
    assert all(loss.requires_grad for loss in result.values())
    return result["loss_cls"].item(), result["loss_bbox"].item()


def test_eq_9_and_10_in_the_first_phase():
    # Every point's 8 px box has IoU 1/4. The finer level wins the tie; the other weighs nothing.
    assert losses(instances([0, 0, 16, 16])) == pytest.approx((POSITIVE, math.log(4)), 1e-5)


def test_eq_9_and_10_in_the_second_phase():
    box = instances([0, 0, 10, 10])  # its candidates are (4, 4) and the coarse (8, 8)
    iou = [64 / 100, 36 / 128]
    inverse = [1 / (POSITIVE - math.log(value)) for value in iou]
    shared = -sum(w * math.log(v) for w, v in zip(inverse, iou, strict=True)) / sum(inverse)
    assert losses(box, progress=0.5) == pytest.approx((POSITIVE + 3 * NEGATIVE, shared), 1e-5)
    assert losses(box, progress=0.49)[1] == pytest.approx(-math.log(0.64), 1e-5)


def test_an_empty_image_is_all_background():
    assert losses(instances()) == pytest.approx((5 * NEGATIVE, 0), 1e-5)


def test_padding_and_ignored_boxes_are_not_background():
    assert losses(instances(), shape=(16, 7))[0] == pytest.approx(3 * NEGATIVE, 1e-5)
    ignored = instances([0, 0, 6, 16])
    assert losses(instances(), ignored=ignored)[0] == pytest.approx(3 * NEGATIVE, 1e-5)


def test_quality_focal_loss_learns_the_iou():
    loss_cls = {"type": "mmdet.QualityFocalLoss", "use_sigmoid": True}
    expected = (0.64 - 0.5) ** 2 * math.log(2) + 3 * 0.25 * math.log(2)
    assert losses(instances([0, 0, 10, 10]), loss_cls=loss_cls)[0] == pytest.approx(expected, 1e-5)


def test_starts_as_the_paper_says_and_decodes_to_pixels():
    head = SASAPDHead(4, 8, feat_channels=8, strides=(8, 16))
    head.init_weights()
    scores, boxes = head.decode(*head([torch.zeros(1, 8, 1, 2), torch.zeros(1, 8, 1, 1)]))
    torch.testing.assert_close(scores, torch.full((1, 3, 4), 0.01))
    expected = [[0.8, 0.8, 7.2, 7.2], [8.8, 0.8, 15.2, 7.2], [1.6, 1.6, 14.4, 14.4]]
    torch.testing.assert_close(boxes[0], torch.tensor(expected))


def test_a_pyramid_of_another_height_is_named():
    with pytest.raises(ValueError, match="1 levels"):
        SASAPDHead(1, 4)([torch.zeros(1, 4, 2, 2)])


def test_sapd_s_selector_learns_the_best_level_and_weighs_the_second_phase():
    selector = {"type": "mmmetallo.SAPDSelector", "channels": 2}
    head = SASAPDHead(1, 4, feat_channels=4, strides=(8, 16), level_selector=selector)
    MessageHub.get_instance("head").update_info_dict({"iter": 50, "max_iters": 100})
    result = head.loss_by_feat(
        [torch.zeros(1, 1, side, side) for side in (2, 1)],
        [torch.full((1, 4, side, side), 4.0) for side in (2, 1)],
        [instances([0, 0, 10, 10])],  # as in the second phase above: the finer level is best
        [{"img_shape": (16, 16)}],
        level_logits=torch.tensor([[0.2, 0.8]]).log(),
    )
    expected = -0.2 * math.log(64 / 100) - 0.8 * math.log(36 / 128)
    assert result["loss_bbox"].item() == pytest.approx(expected, 1e-5)
    assert result["loss_select"].item() == pytest.approx(-0.1 * math.log(0.2), 1e-5)


def test_the_selector_stays_in_the_graph_without_boxes():
    selector = {"type": "mmmetallo.SAPDSelector", "channels": 2}
    head = SASAPDHead(1, 4, feat_channels=4, strides=(8, 16), level_selector=selector)
    sample = DetDataSample(gt_instances=instances(), metainfo={"img_shape": (16, 16)})
    result = head.loss([torch.ones(1, 4, side, side) for side in (2, 1)], [sample])
    sum(result.values()).backward()
    assert result["loss_select"] == 0
    assert all(parameter.grad is not None for parameter in head.parameters())


def test_a_pyramid_that_starts_at_another_stride_is_refused():
    head = SASAPDHead(1, 4, feat_channels=4, strides=(8, 16), test_cfg={})
    meta = dict.fromkeys(["img_shape", "batch_input_shape"], (64, 64))
    sample = DetDataSample(gt_instances=instances(), metainfo=meta)
    for use in (head.loss, head.predict):
        with pytest.raises(InputError, match="finest level has stride 4"):
            use([torch.ones(1, 4, side, side) for side in (16, 8)], [sample])


def test_the_loss_needs_a_gpus_answer_only_for_the_number_of_candidates_and_of_positives():
    waits = []

    def one_hot(classes, num_classes):  # torch's own looks at the classes, but only on the CPU
        return torch.eye(num_classes).long()[classes]

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            is_sized = (kwargs or {}).get("output_size")
            if re.search("nonzero|_local_scalar|repeat_interleave", str(op)) and not is_sized:
                waits.append(str(op).split(".")[1])
            return op(*args, **kwargs or {})

    head = SASAPDHead(1, 4, feat_channels=4, strides=(8, 16))
    outputs = head([torch.ones(1, 4, side, side) for side in (2, 1)])
    with mock.patch.object(torch.nn.functional, "one_hot", one_hot), Recorder():
        head.loss_by_feat(*outputs, [instances([0, 0, 10, 10])], [{"img_shape": (16, 16)}])
    assert waits == ["repeat_interleave", "nonzero"]
