"""The stand-in, called through mmcv's own wrappers."""

import importlib
import math
import sys

import pytest
import torch
import torchvision

from mmmetallo.compat import mmcv_ext

ops = importlib.import_module("mmcv.ops")  # only after mmmetallo
REAL = sys.modules["mmcv._ext"]
COMPILED = not REAL.__file__.endswith(".py")
WRAPPERS = "nms", "roi_align", "deform_conv", "modulated_deform_conv", "focal_loss", "roi_pool"


@pytest.fixture(autouse=True)
def use(monkeypatch):
    def use(ext):
        for name in WRAPPERS:
            monkeypatch.setattr(sys.modules[f"mmcv.ops.{name}"], "ext_module", ext)

    use(mmcv_ext)
    return use


def output_and_gradients(function, *shapes):
    torch.manual_seed(0)
    tensors = [torch.randn(shape, requires_grad=True) for shape in shapes]
    output = function(*tensors)
    return output, *torch.autograd.grad(output, tensors, torch.randn(output.shape))


ROIS = torch.tensor([[0, 1.5, 2, 9, 11], [1, -3, -2, 30, 7.3], [1, 4, 4, 4.5, 4.2]])
GEOMETRY = (2, 1), (1, 2), (1, 2)
X, WEIGHT, OFFSET, MASK = (2, 8, 7, 6), (6, 4, 3, 3), (2, 36, 4, 6), (2, 18, 4, 6)
# name: through mmcv, through torchvision, the shapes of the arguments
CASES = {
    "dcn": (
        lambda x, offset, w: ops.deform_conv2d(x, offset, w, *GEOMETRY, 2, 2),
        lambda x, offset, w: torchvision.ops.deform_conv2d(x, offset, w, None, *GEOMETRY),
        (X, OFFSET, WEIGHT),
    ),
    "dcn v2": (
        lambda x, o, m, w, b: ops.modulated_deform_conv2d(x, o, m, w, b, *GEOMETRY, 2, 2),
        lambda x, o, m, w, b: torchvision.ops.deform_conv2d(x, o, w, b, *GEOMETRY, m),
        (X, OFFSET, MASK, WEIGHT, (6,)),
    ),
    "roi_align": (
        lambda x: ops.roi_align(x, ROIS, (3, 2), 0.5, 0, "avg", True),
        lambda x: torchvision.ops.roi_align(x, ROIS, (3, 2), 0.5, 0, True),
        (X,),
    ),
    "roi_align, not aligned": (
        lambda x: ops.roi_align(x, ROIS, 2, 1.0, 2, "avg", False),
        lambda x: torchvision.ops.roi_align(x, ROIS, 2, 1.0, 2, False),
        (X,),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_torchvision(name):
    ours, theirs, shapes = CASES[name]
    torch.testing.assert_close(
        output_and_gradients(ours, *shapes),
        output_and_gradients(theirs, *shapes),
        atol=1e-4,
        rtol=0,
    )


@pytest.mark.skipif(not COMPILED, reason="needs compiled mmcv")
@pytest.mark.parametrize("name", CASES)
def test_matches_compiled_mmcv(name, use):
    function, _, shapes = CASES[name]
    ours = output_and_gradients(function, *shapes)
    use(REAL)
    torch.testing.assert_close(ours, output_and_gradients(function, *shapes), atol=1e-4, rtol=0)


@pytest.mark.parametrize("ext", [mmcv_ext, REAL], ids=["stand-in", "installed"])
@pytest.mark.parametrize(("offset", "kept"), [(0, [1, 2, 0]), (1, [1, 2])])
def test_nms(ext, offset, kept, use):
    use(ext)
    # The first two overlap by exactly 1/2, or by 2/3 if the far edge counts as a pixel.
    boxes = torch.tensor([[0.0, 0, 1, 1], [0, 0, 2, 1], [5, 5, 6, 6]])
    assert ops.nms(boxes, torch.tensor([0.1, 0.9, 0.5]), 0.5, offset)[1].tolist() == kept


def test_no_boxes():
    assert ops.nms(torch.zeros(0, 4), torch.zeros(0), 0.5)[0].shape == (0, 5)
    x = torch.ones(1, 2, 4, 4, requires_grad=True)
    ops.roi_align(x, torch.zeros(0, 5), 2).sum().backward()
    assert not x.grad.any()


def test_focal_loss_matches_torchvision():
    labels = torch.tensor([0, 2, 3, 1])  # 3 is the background
    targets = torch.nn.functional.one_hot(labels)[:, :3].float()
    torch.testing.assert_close(
        output_and_gradients(lambda x: ops.sigmoid_focal_loss(x, labels, 1.5, 0.3), (4, 3)),
        output_and_gradients(
            lambda x: torchvision.ops.sigmoid_focal_loss(x, targets, 0.3, 1.5).sum() / 4, (4, 3)
        ),
    )


def test_focal_loss_with_class_weights_in_half_precision():
    logits = torch.tensor([[0.0, -200], [0, -200]]).half().requires_grad_()
    weights = torch.tensor([3.0, 2.0])
    loss = ops.sigmoid_focal_loss(logits, torch.tensor([0, 1]), 2.0, 0.25, weights, "none")
    loss.sum().backward()
    even = math.log(2) / 4
    expected = torch.tensor([[3 * 0.25 * even, 0], [2 * 0.75 * even, 2 * 0.25 * 200]])
    torch.testing.assert_close(loss, expected.half())
    assert logits.grad[:, 1].tolist() == [0, -0.5]


def test_any_other_op_is_named():
    x = torch.ones(2, 1, 4, 4)
    with pytest.raises(NotImplementedError, match="roi_pool_forward needs compiled mmcv"):
        ops.roi_pool(x, ROIS, 2)
    with pytest.raises(NotImplementedError, match="pool_mode='max'"):
        ops.roi_align(x, ROIS, 2, 1.0, 0, "max")
