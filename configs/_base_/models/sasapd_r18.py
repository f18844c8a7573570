# SASAPD tuned for short runs on a CPU: the recipe that `mmmetallo train` adapts to a lab's boxes.
# configs/sasapd/README.md says how it differs from the paper's.
_base_ = ["fpn_r18.py", "../schedules/cosine.py"]

model = dict(
    neck=[_base_.model.neck, dict(type="mmmetallo.ALFP", in_channels=64)],
    bbox_head=dict(
        type="mmmetallo.SASAPDHead",
        num_classes=1,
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
