data_root = "data/meltpool"
source = dict(type="mmmetallo.DetectionFolder", data_root=data_root)

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(
        type="mmmetallo.RandomView",
        size=(256, 256),
        scale=(0.55, 1.0),
        stretch=1.35,
        mirrors=["horizontal"],  # sections have an up and a down
        focus_classes=[0],
        focus=0.75,
    ),
    dict(type="mmmetallo.RandomAppearance"),
    dict(type="PackDetInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="Resize", scale_factor=0.75, keep_ratio=True, interpolation="area"),
    dict(type="LoadAnnotations"),
    dict(type="PackDetInputs"),
]

train_dataloader = dict(
    batch_size=4,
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
