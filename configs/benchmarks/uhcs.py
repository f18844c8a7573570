# Four microconstituents, in the six folds of DeCost et al.
_base_ = "carbides.py"

data_root = "data/uhcs"
folds = [
    ["uhcs1176", "uhcs1219", "uhcs0357", "uhcs0333"],
    ["uhcs0235", "uhcs0360", "uhcs1528", "uhcs0579"],
    ["uhcs0220", "uhcs0495", "uhcs1061", "uhcs0075"],
    ["uhcs0006", "uhcs1648", "uhcs0295", "uhcs1289"],
    ["uhcs1579", "uhcs0596", "uhcs0312", "uhcs1150"],
    ["uhcs0007", "uhcs0477", "uhcs0124", "uhcs0599"],
]

train_pipeline = _base_.train_pipeline
train_pipeline[2] = dict(
    type="mmmetallo.RandomView", size=(224, 224), scale=(0.74, 1.35), focus_classes=[3]
)
source = dict(data_root=data_root, declaration="{{fileDirname}}/../declarations/uhcs.yaml")
train_dataloader = dict(batch_size=4, dataset=dict(**source, pipeline=train_pipeline))
test_dataloader = dict(dataset=source)
test_evaluator = [dict(type="mmmetallo.ClassDiceMetric")]

train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=650)
