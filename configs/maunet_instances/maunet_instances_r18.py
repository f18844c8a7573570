# From ImageNet's ResNet-18, on any labelled folder: mmmetallo synth particles data/particles
_base_ = ["../_base_/models/maunet_instances_r18.py", "../_base_/datasets/numbered_objects.py"]

data_root = "data/particles"
view = dict(_base_.view, diameter=_base_.model_card.object_diameter)
# The search for the scale shows the model objects that are far too small or too large.
mostly_right = dict(
    type="RandomChoice",
    transforms=[dict(view, scale=(0.74, 1.35)), dict(view, scale=(0.25, 4))],
    prob=[0.8, 0.2],
)
train_dataloader = dict(
    dataset=dict(
        type="mmmetallo.InstanceFolder",
        data_root=data_root,
        pipeline=[*_base_.load, mostly_right, *_base_.finish],
    )
)
val_dataloader = dict(dataset=dict(data_root=data_root))
test_dataloader = dict(
    _base_.val_dataloader,
    dataset=dict(_base_.val_dataloader.dataset, data_root=data_root, split="test"),
)
del view, mostly_right
