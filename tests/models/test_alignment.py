import pytest
import torch
from mmengine.logging import MessageHub
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample

from mmmetallo.models import MAUNetHead
from mmmetallo.models.seg.alignment import aligned


def square(top, left):
    labels = torch.zeros(1, 1, 12, 12, dtype=torch.long)
    labels[..., top : top + 4, left : left + 4] = 1
    return labels


SURE_OF_SQUARE = torch.cat([1 - square(4, 4), square(4, 4)], dim=1) * 20.0


@pytest.mark.parametrize("logits", [SURE_OF_SQUARE, SURE_OF_SQUARE[:, 1:] - 10])
def test_each_crop_moves_by_a_pixel_at_most(logits):
    labels = torch.cat([square(4, 4), square(5, 3), square(4, 7)])
    expected = torch.cat([square(4, 4), square(4, 4), square(4, 6)])
    assert torch.equal(aligned(labels, logits.expand(3, -1, -1, -1), 255), expected)


def test_labels_do_not_move_to_shed_ignored_pixels():
    labels = torch.zeros(1, 1, 12, 12, dtype=torch.long)
    labels[..., :3] = 255
    assert torch.equal(aligned(labels, torch.zeros(1, 2, 12, 12), 255), labels)


@pytest.mark.parametrize(("step", "accuracy"), [(10, 100 * 136 / 144), (30, 100)])
def test_the_head_aligns_once_it_has_learnt_something(step, accuracy):
    MessageHub.get_instance("alignment").update_info_dict({"iter": step, "max_iters": 100})
    head = MAUNetHead(num_classes=2, in_channels=(4, 4), align_labels=True)
    sample = SegDataSample(gt_sem_seg=PixelData(data=square(4, 5)[0]))
    assert head.loss_by_feat(SURE_OF_SQUARE, [sample])["acc_seg"].item() == pytest.approx(accuracy)
