# The particle model's second stage, with real powder.
_base_ = ["../_base_/models/maunet_instances_r18.py", "../_base_/datasets/numbered_objects.py"]

load_from = "work_dirs/particles_generated/iter_3500.pth"
model = dict(backbone=dict(init_cfg=None))

data_root = "data/public"
# As the usual look, the finer one and the search for the scale show the real particles.
views = dict(
    type="RandomChoice",
    transforms=[dict(_base_.view, scale=each) for each in [(0.26, 0.5), (0.7, 1.2), (0.12, 1.4)]],
    prob=[0.625, 0.25, 0.125],
)
powder = dict(
    type="mmmetallo.InstanceFolder",
    data_root="data/public/powder",
    declaration="{{fileDirname}}/../declarations/powder.yaml",
    metainfo=dict(classes=("matrix", "particle")),
    split="all",
    pipeline=[*_base_.load, views, *_base_.finish],
)
generated = dict(
    type="mmmetallo.InstanceFolder",
    data_root="data/particles",
    split="all",
    pipeline=[*_base_.load, dict(_base_.view, scale=(0.45, 1.1)), *_base_.finish],
)
train_dataloader = dict(
    dataset=dict(
        type="ConcatDataset",
        datasets=[dict(type="RepeatDataset", dataset=powder, times=500), generated],
    )
)
optim_wrapper = dict(optimizer=dict(lr=2e-3))
train_cfg = dict(max_iters=800)
val_dataloader = val_evaluator = val_cfg = test_evaluator = test_cfg = None

model_card = dict(
    object_diameter=32,
    finer_look=2.7,
    prominence=70,  # or spongy particles fall apart
    least_clarity=0.75,
    description="MAUNet for powders and other particles that touch",
    credit="Trained on generated images, and on micrographs and outlines by Cohn, Anderson, Prost, "
    "Tiarks, White and Holm (doi:10.1007/s11837-021-04713-y). It started from the grain model",
    licence="CC BY 4.0",
)
del views, powder, generated
