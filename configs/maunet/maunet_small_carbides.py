# The paper's network at 0.6 M parameters, for a CPU.
_base_ = [
    "../_base_/runtimes/segmentation.py",
    "../_base_/datasets/carbides.py",
    "../_base_/schedules/cosine.py",
]

channels = (16, 32, 48, 64, 96)
model = dict(
    backbone=dict(type="mmmetallo.MAUNet", in_channels=3, channels=channels),
    decode_head=dict(type="mmmetallo.MAUNetHead", in_channels=channels, num_classes=2),
)
optim_wrapper = dict(optimizer=dict(lr=4e-3))
train_cfg = dict(max_iters=600, val_interval=200)
