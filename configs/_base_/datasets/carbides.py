data_root = "data/carbides"
source = dict(
    type="mmmetallo.SegmentationFolder",
    data_root=data_root,
    declaration="{{fileDirname}}/../../declarations/carbides.yaml",
)

view = dict(type="mmmetallo.RandomView", size=(128, 128))
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    # An SEM's detector casts its shadows one way, but the next lab's may sit elsewhere.
    dict(
        type="RandomChoice",
        transforms=[
            dict(view, scale=(0.55, 1.5), mirrors=["horizontal"]),
            dict(view, scale=(0.4, 2.5), rotate=0.5),
        ],
        prob=[0.6, 0.4],
    ),
    dict(type="mmmetallo.RandomAppearance", exposure=0.25, blur=2.0, noise=25, degrade=0.15),
    dict(type="PackSegInputs"),
]
# These images have no impulse noise, so PRPCA is not needed in training; a user's may have.
test_pipeline = [
    *train_pipeline[:2],
    dict(type="mmmetallo.PRPCA", only_if_noisy=True),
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
del source, view
