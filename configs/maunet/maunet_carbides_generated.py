# The first stage of the shipped carbide model; docs/carbide-model.md has the commands.
_base_ = ["../_base_/runtimes/segmentation.py", "../_base_/schedules/cosine.py"]

channels = (16, 24, 32, 48, 64)
model = dict(
    data_preprocessor=dict(test_cfg=dict(size_divisor=2)),
    backbone=dict(type="mmmetallo.MAUNet", channels=channels, first_stride=2),
    decode_head=dict(
        type="mmmetallo.MAUNetHead",
        in_channels=channels,
        num_classes=2,
        upscale=2,
        loss_decode=[
            dict(type="mmmetallo.JaccardLoss"),
            dict(type="mmmetallo.WeightedCrossEntropyLoss", loss_weight=4.0),
        ],
    ),
)
optim_wrapper = dict(optimizer=dict(type="mmmetallo.Muon", lr=8e-3))
train_cfg = dict(max_iters=5000)
default_hooks = dict(checkpoint=dict(interval=1000))

load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
view = dict(type="mmmetallo.RandomView", size=(128, 128), scale=(0.55, 1.5))
finish = [
    dict(type="mmmetallo.RandomAppearance", exposure=0.25, blur=2.0, noise=25, degrade=0.15),
    dict(type="PackSegInputs"),
]
# Where there are no particles, it is chance whether they are sought as bright or as dark.
either_way = dict(type="mmmetallo.RandomTint", invert=0.5, cast=0)
generated = [
    dict(type="mmmetallo.SPMIDDataset", data_root=root, split="all", pipeline=load + steps + finish)
    for root, steps in [("data/spmid", [view]), ("data/matrix", [view, either_way])]
]
train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(type="ConcatDataset", datasets=generated),
)
val_evaluator = val_cfg = test_evaluator = test_cfg = None
del either_way
