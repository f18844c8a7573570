# Real carbides, with some from `mmmetallo synth spmid data/spmid`.
data_root = "data/carbides"
source = dict(
    type="mmmetallo.SegmentationFolder",
    data_root=data_root,
    declaration="{{fileDirname}}/../../declarations/carbides.yaml",
)

load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
view = dict(type="mmmetallo.RandomView", size=(160, 160), scale=(0.8, 1.25))
finish = [
    dict(type="mmmetallo.RandomAppearance", exposure=0.25, blur=2.0, noise=25, degrade=0.15),
    dict(type="PackSegInputs"),
]
# An SEM's detector casts its shadows one way, but the next lab's may sit elsewhere.
as_taken_or_otherwise = dict(
    type="RandomChoice",
    transforms=[dict(view, mirrors=["horizontal"]), dict(view, scale=(0.45, 2.2), rotate=0.5)],
    prob=[0.6, 0.4],
)
real = dict(**source, split="train", pipeline=[*load, as_taken_or_otherwise, *finish])
generated = dict(
    type="mmmetallo.SPMIDDataset",
    data_root="data/spmid",
    split="all",
    pipeline=[*load, view, *finish],
)
# These images have no impulse noise, so PRPCA is not needed in training; a user's may have.
test_pipeline = [
    *load,
    dict(type="mmmetallo.PRPCA", only_if_noisy=True),
    dict(type="PackSegInputs"),
]

train_dataloader = dict(
    batch_size=5,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(
        type="ConcatDataset",
        datasets=[dict(type="RepeatDataset", dataset=real, times=170), generated],
    ),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(**source, split="val", pipeline=test_pipeline),
)
test_dataloader = val_dataloader
del source, load, view, finish, as_taken_or_otherwise, real, generated
