_base_ = "../_base_/x101_mpmid.py"

model = dict(
    bbox_head=dict(
        type="GFLHead",
        anchor_generator=dict(
            type="AnchorGenerator", strides=(8, 16, 32, 64, 128), ratios=[1.0], scales=[8]
        ),
        loss_cls=dict(type="QualityFocalLoss", use_sigmoid=True),
        loss_bbox=dict(type="GIoULoss", loss_weight=2.0),
    ),
    train_cfg=dict(assigner=dict(type="ATSSAssigner", topk=9), allowed_border=-1, pos_weight=-1),
)
