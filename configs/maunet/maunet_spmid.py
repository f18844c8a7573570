# The paper's recipe: 8.8 M parameters.
_base_ = [
    "../_base_/runtimes/segmentation.py",
    "../_base_/datasets/spmid.py",
    "../_base_/schedules/paper.py",
]

channels = (32, 64, 128, 256, 512)
model = dict(
    backbone=dict(type="mmmetallo.MAUNet", in_channels=3, channels=channels),
    decode_head=dict(
        type="mmmetallo.MAUNetHead",
        in_channels=channels,
        num_classes=2,
        loss_decode=dict(type="mmmetallo.HybridLoss"),
    ),
)
