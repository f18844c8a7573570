# The same recipe on all ten real images, for twice as long, so nothing is left to score.
_base_ = "maunet_r18_carbides.py"

real, generated = _base_.train_dataloader.dataset.datasets
real["dataset"]["split"] = "all"
train_dataloader = dict(dataset=dict(datasets=[real, generated]))
train_cfg = dict(max_iters=2400)
val_dataloader = val_evaluator = val_cfg = None
del real, generated
