# SASAPD tuned for short runs on a CPU: the recipe that `mmmetallo train` adapts to a lab's boxes.
# configs/sasapd/README.md says how it differs from the paper's.
_base_ = ["../runtimes/detection.py", "../schedules/cosine.py"]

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
    neck=[
        dict(
            type="FPN",
            in_channels=[128, 256],
            out_channels=64,
            num_outs=3,
            add_extra_convs="on_output",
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
optim_wrapper = dict(optimizer=dict(lr=2e-3))
