# On a pretrained ResNet-18 without its last stage, for a CPU. The decoder works at stride 2,
# not 4, and the rates are small, to suit particles about 8 pixels wide.
_base_ = "deeplabv3plus_spmid.py"

model = dict(
    backbone=dict(
        type="mmmetallo.ResNetWithStem",
        depth=18,
        num_stages=3,
        out_indices=(2,),
        strides=(1, 2, 1),
        dilations=(1, 1, 2),
        init_cfg=dict(checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    decode_head=dict(
        in_channels=256,
        channels=64,
        dilations=(1, 2, 4, 6),
        c1_in_channels=64,
        c1_channels=48,
        dropout_ratio=0,
    ),
    auxiliary_head=None,
)
optim_wrapper = dict(paramwise_cfg=dict(custom_keys={"backbone": dict(lr_mult=0.3)}))
