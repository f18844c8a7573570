# The first stage of the shipped carbide model, which leaves three real images out to be scored.
# Needs `mmmetallo synth spmid data/generated_carbides --count 400 --size 256`.
_base_ = "maunet_r18_carbides.py"

model = dict(backbone=dict(last_stage_blocks=1))  # to fit in 5 MB

load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
view = dict(type="mmmetallo.RandomView", size=(160, 160))
finish = [
    dict(type="mmmetallo.RandomAppearance", exposure=0.3, blur=2.0, noise=25, degrade=0.2),
    dict(type="PackSegInputs"),
]
near_or_far = dict(
    type="RandomChoice",
    transforms=[dict(view, scale=(0.8, 1.25)), dict(view, scale=(0.45, 2.2), rotate=0.5)],
    prob=[0.6, 0.4],
)
real = dict(_base_.train_dataloader.dataset, pipeline=[*load, near_or_far, *finish])
generated = dict(
    type="mmmetallo.SPMIDDataset",
    data_root="data/generated_carbides",
    split="all",
    pipeline=[*load, dict(view, scale=(0.8, 1.25)), *finish],
)
train_dataloader = dict(
    batch_size=6,
    dataset=dict(
        _delete_=True,
        type="ConcatDataset",
        datasets=[dict(type="RepeatDataset", dataset=real, times=250), generated],  # 4 to 1
    ),
)
train_cfg = dict(max_iters=2400, val_interval=600)

model_card = dict(
    particles="bright",
    description="MAUNet for spheroidised carbides in steel",
    credit="Trained on micrographs and labels by DeCost, Lei, Francis, Holm, Hecht and Sibley "
    "(doi:10.1017/S1431927618015635) and on generated images",
    licence="CC BY-SA 3.0 US",
)
del load, view, finish, near_or_far, real, generated
