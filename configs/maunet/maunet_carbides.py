# The second stage of the shipped carbide model, with some real images held out for scoring.
_base_ = "maunet_carbides_generated.py"

load_from = "work_dirs/maunet_carbides_generated/iter_5000.pth"
model = dict(
    decode_head=dict(
        align_labels=True,
        # With even weights, faint particles are dropped and the area fraction comes out low.
        loss_decode=[
            dict(type="mmmetallo.JaccardLoss"),
            dict(type="mmmetallo.WeightedCrossEntropyLoss", alpha=0.65, loss_weight=4.0),
        ],
    )
)
optim_wrapper = dict(optimizer=dict(lr=5e-3))
train_cfg = dict(max_iters=2000, val_interval=2000)

data_root = "data/carbides"
source = dict(
    type="mmmetallo.SegmentationFolder",
    data_root=data_root,
    declaration="{{fileDirname}}/../declarations/carbides.yaml",
)
# An SEM's detector casts its shadows one way, but the next lab's may sit elsewhere.
as_taken_or_otherwise = dict(
    type="RandomChoice",
    transforms=[
        dict(_base_.view, mirrors=["horizontal"]),
        dict(_base_.view, scale=(0.4, 2.5), rotate=0.5),
    ],
    prob=[0.6, 0.4],
)
real = dict(**source, split="train", pipeline=[*_base_.load, as_taken_or_otherwise, *_base_.finish])
# With fewer fields of bare matrix, the model forgets them and marks their texture.
with_carbides, without = _base_.generated
repeats = [(real, 250), (with_carbides, 1), (without, 3)]
train_dataloader = dict(
    dataset=dict(datasets=[dict(type="RepeatDataset", dataset=d, times=n) for d, n in repeats])
)
# These images have no impulse noise, so PRPCA is not needed in training; a user's may have.
test_pipeline = [
    *_base_.load,
    dict(type="mmmetallo.PRPCA", only_if_noisy=True),
    dict(type="PackSegInputs"),
]
val_dataloader = test_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(**source, split="val", pipeline=test_pipeline),
)
val_cfg, test_cfg = dict(_delete_=True, type="ValLoop"), dict(_delete_=True, type="TestLoop")
val_evaluator = test_evaluator = [dict(type="mmmetallo.ClassDiceMetric")]

model_card = dict(
    particles="bright",
    particle_diameters=(6.5, 14),
    tile_size=1536,
    least_confidence=0.87,
    largest_share=0.2,
    least_solidity=0.7,
    description="MAUNet for spheroidised carbides in steel",
    credit="Trained on micrographs and labels by DeCost, Lei, Francis, Holm, Hecht and Sibley "
    "(doi:10.1017/S1431927618015635) and on generated images",
    licence="CC BY-SA 3.0 US",
)
del source, as_taken_or_otherwise, real, with_carbides, without, repeats
