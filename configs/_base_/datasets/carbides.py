data_root = "data/carbides"
source = dict(
    type="mmmetallo.SegmentationFolder",
    data_root=data_root,
    declaration="{{fileDirname}}/../../declarations/carbides.yaml",
)

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="mmmetallo.RandomView", size=(128, 128), scale=(0.7, 1.4)),
    dict(type="mmmetallo.RandomAppearance"),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="PackSegInputs"),
]

train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(**source, split="train", pipeline=train_pipeline),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(**source, split="val", pipeline=test_pipeline),
)
test_dataloader = val_dataloader
del source
