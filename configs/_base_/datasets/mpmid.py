data_root = "data/mpmid"
source = dict(type="mmmetallo.MPMIDDataset", data_root=data_root)

# The chain of the paper's section 4.2.
prepare = [
    dict(type="LoadImageFromFile"),
    dict(type="mmmetallo.Grey"),
    dict(type="mmmetallo.PRPCA"),
    dict(type="mmmetallo.ButterworthSharpen"),
    dict(type="mmmetallo.Morphology"),
]
resize = dict(type="Resize", scale=(224, 224), keep_ratio=True)
train_pipeline = [
    *prepare,
    dict(type="LoadAnnotations"),
    resize,
    dict(type="RandomFlip", prob=0.5),
    dict(type="PackDetInputs"),
]
test_pipeline = [*prepare, resize, dict(type="LoadAnnotations"), dict(type="PackDetInputs")]

train_dataloader = dict(
    batch_size=4,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(**source, split="train", pipeline=train_pipeline),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(**source, split="val", pipeline=test_pipeline),
)
test_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(**source, split="test", pipeline=test_pipeline),
)
del source
