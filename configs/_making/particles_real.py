# The particle model's second stage, with real powder.
_base_ = ["../_base_/models/maunet_instances_r18.py", "../_base_/datasets/numbered_objects.py"]

load_from = "work_dirs/particles_generated/iter_3500.pth"
model = dict(backbone=dict(init_cfg=None))

data_root = "data/public"
# The search for the scale shows the model real particles that are far too small or too large.
mostly_right = dict(
    type="RandomChoice",
    transforms=[dict(_base_.view, scale=(0.36, 0.7)), dict(_base_.view, scale=(0.12, 1.4))],
    prob=[0.85, 0.15],
)
powder = dict(
    type="mmmetallo.InstanceFolder",
    data_root="data/public/powder",
    declaration="{{fileDirname}}/../declarations/powder.yaml",
    metainfo=dict(classes=("matrix", "particle")),
    split="all",
    pipeline=[*_base_.load, mostly_right, *_base_.finish],
)
generated = dict(
    type="mmmetallo.InstanceFolder",
    data_root="data/particles",
    split="all",
    pipeline=[*_base_.load, dict(_base_.view, scale=(0.6, 1.1)), *_base_.finish],
)
train_dataloader = dict(
    dataset=dict(
        type="ConcatDataset",
        datasets=[dict(type="RepeatDataset", dataset=powder, times=500), generated],
    )
)
optim_wrapper = dict(optimizer=dict(lr=1.5e-3))
train_cfg = dict(max_iters=400)
val_dataloader = val_evaluator = val_cfg = test_evaluator = test_cfg = None

model_card = dict(
    object_diameter=32,
    finer_look=2.7,
    least_clarity=0.75,
    description="MAUNet for powders and other particles that touch",
    credit="Trained on generated images, and on micrographs and outlines by Cohn, Anderson, Prost, "
    "Tiarks, White and Holm (doi:10.1007/s11837-021-04713-y). It started from the grain model",
    licence="CC BY 4.0",
)
del mostly_right, powder, generated
