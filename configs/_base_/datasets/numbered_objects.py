# What the grain and particle configs share. They put a view between `load` and `finish`.
load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
view = dict(type="mmmetallo.RandomView", size=(160, 160), rotate=0.3, stretch=1.2)
finish = [
    dict(type="mmmetallo.RandomTint"),
    dict(type="mmmetallo.RandomAppearance", exposure=0.35, blur=1.6),
    dict(type="mmmetallo.PackObjectInputs"),
]
test_pipeline = [
    *load,
    dict(type="mmmetallo.ScaleToObjects", diameter=42),
    dict(type="mmmetallo.PackObjectInputs"),
]
train_dataloader = dict(
    batch_size=6, num_workers=0, sampler=dict(type="InfiniteSampler", shuffle=True)
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(type="mmmetallo.InstanceFolder", split="val", pipeline=test_pipeline),
)
model_card = dict(object_diameter=42, least_clarity=0.6, flips=["half_turn"])
