# Carbides, with the same training time for every model. Three of the ten images are held out.
_base_ = [
    "../_base_/datasets/carbides.py",
    "../_base_/runtimes/segmentation.py",
    "../_base_/schedules/cosine.py",
]

load = _base_.test_pipeline[:2]
train_pipeline = [
    *load,
    dict(type="mmmetallo.RandomView", size=(96, 96), scale=(0.8, 1.25), mirrors=["horizontal"]),
    dict(type="mmmetallo.RandomAppearance"),
    dict(type="PackSegInputs"),
]
test_pipeline = [*load, dict(type="PackSegInputs")]

train_dataloader = dict(
    _delete_=True,
    batch_size=8,
    sampler=_base_.train_dataloader.sampler,
    dataset=dict(_base_.test_dataloader.dataset, split="train", pipeline=train_pipeline),
)
val_dataloader = None
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

train_cfg = dict(_delete_=True, type="mmmetallo.TimedTrainLoop", seconds=45, max_iters=30_000)
optim_wrapper = dict(optimizer=dict(lr=4e-3))
