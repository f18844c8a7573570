# Carbides, with the same training time for every model. Three of the ten images are held out.
_base_ = ["../_base_/runtimes/segmentation.py", "../_base_/schedules/cosine.py"]

data_root = "data/carbides"
source = dict(
    type="mmmetallo.SegmentationFolder",
    data_root=data_root,
    declaration="{{fileDirname}}/../declarations/carbides.yaml",
)
load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
train_pipeline = [
    *load,
    dict(type="mmmetallo.RandomView", size=(96, 96), scale=(0.8, 1.25), mirrors=["horizontal"]),
    dict(type="mmmetallo.RandomAppearance"),
    dict(type="PackSegInputs"),
]
test_pipeline = [*load, dict(type="PackSegInputs")]

train_dataloader = dict(
    batch_size=8,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(**source, split="train", pipeline=train_pipeline),
)
test_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(**source, split="val", pipeline=test_pipeline),
)

train_cfg = dict(_delete_=True, type="mmmetallo.TimedTrainLoop", seconds=45, max_iters=30_000)
optim_wrapper = dict(optimizer=dict(lr=4e-3))
