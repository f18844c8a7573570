# The same recipe on all ten real images, with as many steps for each, so nothing is left to score.
_base_ = "maunet_r18_carbides.py"

real, generated = _base_.train_dataloader.dataset.datasets
real["dataset"]["split"] = "all"
train_dataloader = dict(dataset=dict(datasets=[real, generated]))
train_cfg = dict(max_iters=1800)
val_dataloader = val_evaluator = val_cfg = None
del real, generated
