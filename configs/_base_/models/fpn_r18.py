# What every CPU-size detector shares: ResNet-18 without its last stage, and three narrow levels.
_base_ = "../runtimes/detection.py"

model = dict(
    backbone=dict(
        type="ResNet",
        depth=18,
        num_stages=3,
        strides=(1, 2, 2),
        dilations=(1, 1, 1),
        out_indices=(1, 2),
        norm_eval=False,
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    neck=dict(
        type="FPN",
        in_channels=[128, 256],
        out_channels=64,
        num_outs=3,
        add_extra_convs="on_output",
        norm_cfg=dict(type="BN"),
    ),
    bbox_head=dict(num_classes=4, in_channels=64, feat_channels=64, stacked_convs=2),
)
