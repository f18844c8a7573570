# The ready carbide model's network: 0.3 M parameters, with a decoder that stops at stride 2.
_base_ = ["../runtimes/segmentation.py", "../schedules/cosine.py"]

channels = (16, 24, 32, 48, 64)
model = dict(
    backbone=dict(type="mmmetallo.MAUNet", channels=channels, first_stride=2),
    decode_head=dict(
        type="mmmetallo.MAUNetHead",
        in_channels=channels,
        num_classes=2,
        upscale=2,
        align_labels=True,
        loss_decode=[
            dict(type="mmmetallo.JaccardLoss"),
            dict(type="mmmetallo.WeightedCrossEntropyLoss", loss_weight=4.0),
        ],
    ),
)
optim_wrapper = dict(optimizer=dict(type="mmmetallo.Muon", lr=5e-3))
