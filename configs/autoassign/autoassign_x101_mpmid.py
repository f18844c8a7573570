_base_ = "../_base_/x101_mpmid.py"

model = dict(
    bbox_head=dict(
        type="AutoAssignHead",
        strides=(8, 16, 32, 64, 128),
        loss_bbox=dict(type="GIoULoss", loss_weight=5.0),
    )
)
optim_wrapper = dict(paramwise_cfg=dict(norm_decay_mult=0))
