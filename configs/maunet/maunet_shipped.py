# The second stage on all ten real images, so nothing is left to score.
_base_ = "maunet_carbides.py"

real, *others = _base_.train_dataloader.dataset.datasets
real["dataset"]["split"] = "all"
train_dataloader = dict(dataset=dict(datasets=[real, *others]))
val_dataloader = val_evaluator = val_cfg = None
del real, others
