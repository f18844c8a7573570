_base_ = "../_base_/x101_mpmid.py"

model = dict(
    bbox_head=dict(
        type="FCOSHead",
        strides=(8, 16, 32, 64, 128),
        center_sampling=True,
        norm_on_bbox=True,
        centerness_on_reg=True,
        conv_bias=True,
        loss_bbox=dict(type="GIoULoss"),
    )
)
