_base_ = "../_base_/r18_mpmid.py"

model = dict(
    bbox_head=dict(
        type="AutoAssignHead",
        strides=(8, 16, 32),
        loss_bbox=dict(type="GIoULoss", loss_weight=5.0),
    )
)
optim_wrapper = dict(paramwise_cfg=dict(norm_decay_mult=0))
