# The grain model's second stage, with real grains.
_base_ = ["../_base_/models/maunet_instances_r18.py", "../_base_/datasets/numbered_objects.py"]

load_from = "work_dirs/grains_generated/iter_7000.pth"
model = dict(backbone=dict(init_cfg=None))

data_root = "data/public"
steel, colours = (
    dict(data_root=f"data/public/{name}", declaration="{{fileDirname}}/../declarations/" + file)
    for name, file in [("grains_316l", "grains_316l.yaml"), ("grains_tbm", "grains_tbm.yaml")]
)
# The search for the scale shows the model real grains that are far too small or too large.
mostly_right = dict(
    type="RandomChoice",
    transforms=[dict(_base_.view, scale=(0.3, 0.58)), dict(_base_.view, scale=(0.1, 1.2))],
    prob=[0.85, 0.15],
)
sources = [  # with their views and repeats: 68, 27 and 5 % of the crops
    (dict(data_root="data/grains", split="all"), dict(_base_.view, scale=(0.55, 1.2)), 1),
    (steel, mostly_right, 75),
    (colours, dict(_base_.view, scale=(0.65, 1.3)), 5),
]
datasets = []
for source, own_view, times in sources:
    pipeline = [*_base_.load, own_view, *_base_.finish]
    dataset = dict(type="mmmetallo.InstanceFolder", **source, pipeline=pipeline)
    datasets.append(dict(type="RepeatDataset", dataset=dataset, times=times))
train_dataloader = dict(dataset=dict(type="ConcatDataset", datasets=datasets))
val_dataloader = test_dataloader = dict(
    _base_.val_dataloader, dataset=dict(_base_.val_dataloader.dataset, **steel)
)
train_cfg = dict(max_iters=10000, val_interval=2500)
default_hooks = dict(checkpoint=dict(interval=1000))

model_card = dict(
    space_filling=True,
    description="MAUNet for grains in etched metal",
    credit="Trained on generated images, on micrographs and tracings by Warren, Raju, Prasad, "
    "Hossain, Subramanian, Kapat, Manjooran and Ghosh (arXiv:2307.05911), and on Texture Boundary "
    "in Metallography by the Scientific Computing Lab (arXiv:2104.11159)",
    licence="CC BY 4.0",
)
del steel, colours, mostly_right, sources, datasets, source, own_view, times, pipeline, dataset
