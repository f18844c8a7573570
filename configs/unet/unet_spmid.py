# mmseg's U-Net with the paper's schedule: 7.8 M parameters.
_base_ = [
    "../_base_/runtimes/segmentation.py",
    "../_base_/datasets/spmid.py",
    "../_base_/schedules/paper.py",
]

model = dict(
    data_preprocessor=dict(test_cfg=dict(size_divisor=16)),  # it takes no other sizes
    backbone=dict(
        type="UNet", base_channels=32, upsample_cfg=dict(type="DeconvModule", kernel_size=2)
    ),
    decode_head=dict(
        type="FCNHead",
        in_channels=32,
        channels=32,
        num_convs=0,
        concat_input=False,
        dropout_ratio=0,
        num_classes=2,
        loss_decode=dict(type="mmmetallo.HybridLoss"),
    ),
)
