import copy

import pytest
import torch
from mmengine.registry import DefaultScope

from mmmetallo.ops.dcn import DCN


def resnext(layer):
    from mmdet.models.backbones import ResNeXt

    stages = {"num_stages": 2, "strides": (1, 2), "dilations": (1, 1), "out_indices": (1,)}
    with DefaultScope.overwrite_default_scope("mmdet"):
        return ResNeXt(
            depth=50,
            groups=32,
            dcn={"type": layer, "deform_groups": 2},
            stage_with_dcn=(False, True),
            zero_init_residual=False,
            **stages,
        )


@pytest.fixture(scope="module")
def ours():
    torch.manual_seed(0)
    backbone = resnext("mmmetallo.DCN")
    backbone.init_weights()
    return backbone


def test_a_new_backbone_starts_with_no_offsets(ours):
    layers = [module for module in ours.modules() if isinstance(module, DCN)]
    assert len(layers) == 4
    assert not any(layer.conv_offset.weight.any() for layer in layers)


@pytest.mark.parametrize("spread", [0, 0.5], ids=["taps on whole pixels", "taps between pixels"])
def test_takes_the_place_of_mmcvs_layer(ours, spread):
    """mmcv's layer is the compiled one wherever that is installed."""
    torch.manual_seed(0)
    ours, theirs = copy.deepcopy(ours).double(), resnext("DCN").double()
    for name, parameter in ours.named_parameters():
        if "conv_offset" in name:
            parameter.data.normal_().mul_(spread)
    theirs.load_state_dict(ours.state_dict())
    image = torch.randn(2, 3, 24, 36).double()

    def output_and_gradients(backbone):
        (output,) = backbone(image)
        return output, *torch.autograd.grad(output.square().mean(), list(backbone.parameters()))

    torch.testing.assert_close(
        output_and_gradients(ours), output_and_gradients(theirs), atol=1e-5, rtol=1e-5
    )


def test_trains_under_autocast():
    torch.manual_seed(0)
    layer, x = DCN(8, 8, 3, padding=1, groups=2), torch.randn(2, 8, 9, 9)
    layer.conv_offset.bias.data.fill_(0.25)

    def gradients(enabled):
        with torch.autocast("cpu", torch.bfloat16, enabled=enabled):
            output = layer(x.bfloat16() if enabled else x)
        return torch.autograd.grad(output.float().square().mean(), list(layer.parameters()))

    torch.testing.assert_close(gradients(True), gradients(False), atol=0.01, rtol=0.02)
