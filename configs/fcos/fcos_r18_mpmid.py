_base_ = "../_base_/r18_mpmid.py"

model = dict(
    bbox_head=dict(
        type="FCOSHead",
        strides=(8, 16, 32),
        regress_ranges=((-1, 64), (64, 128), (128, 1e8)),
        center_sampling=True,
        norm_on_bbox=True,
        centerness_on_reg=True,
        conv_bias=True,
        loss_bbox=dict(type="GIoULoss"),
    )
)
