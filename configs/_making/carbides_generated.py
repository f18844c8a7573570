# The carbide model's first stage, on generated images alone.
_base_ = ["../_base_/models/maunet_small.py", "../_base_/datasets/carbides.py"]

model = dict(decode_head=dict(align_labels=False))  # these are exact
optim_wrapper = dict(optimizer=dict(lr=8e-3))
train_cfg = dict(max_iters=5000)
default_hooks = dict(checkpoint=dict(interval=1000))

load, finish = _base_.train_pipeline[:2], _base_.train_pipeline[3:]
view = dict(type="mmmetallo.RandomView", size=(128, 128), scale=(0.55, 1.5))
# Where there are no particles, it is chance whether they are sought as bright or as dark.
either_way = dict(type="mmmetallo.RandomTint", invert=0.5, cast=0)
generated = [
    dict(type="mmmetallo.SPMIDDataset", data_root=root, split="all", pipeline=load + steps + finish)
    for root, steps in [("data/spmid", [view]), ("data/matrix", [view, either_way])]
]
real = _base_.train_dataloader.dataset  # for the second stage
train_dataloader = dict(dataset=dict(_delete_=True, type="ConcatDataset", datasets=generated))
val_dataloader = val_evaluator = val_cfg = None
del load, finish, view, either_way
