# SASAPD tuned for short runs on a CPU. The README beside this file says what differs and why.
_base_ = [
    "../_base_/runtimes/detection.py",
    "../_base_/datasets/meltpool.py",
    "../_base_/schedules/cosine.py",
]

model = dict(
    backbone=dict(
        type="ResNet",
        depth=18,
        out_indices=(1, 2, 3),
        norm_eval=False,
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    neck=[
        dict(
            type="FPN",
            in_channels=[128, 256, 512],
            out_channels=64,
            num_outs=3,
            norm_cfg=dict(type="BN"),
        ),
        dict(type="mmmetallo.ALFP", in_channels=64),
    ],
    bbox_head=dict(
        type="mmmetallo.SASAPDHead",
        num_classes=1,
        in_channels=64,
        feat_channels=64,
        stacked_convs=2,
        strides=(8, 16, 32),
        loss_cls=dict(type="QualityFocalLoss", use_sigmoid=True),
        loss_bbox=dict(type="GIoULoss", loss_weight=2.0),
        # Towers without normalisation do not depend on how an image is tiled, but need He's start.
        init_cfg=dict(
            type="Kaiming",
            layer="Conv2d",
            override=[
                dict(type="Normal", name="conv_cls", std=0.01, bias_prob=0.01),
                dict(type="Normal", name="conv_reg", std=0.001, bias=0.4),
            ],
        ),
    ),
    train_cfg=dict(assigner=dict(type="mmmetallo.SASAPDAssigner", shrink=0.4, soft_from=0.0)),
)
