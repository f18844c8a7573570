# A box around each precipitate of the superalloy's masks: dense, small, and of two classes.
_base_ = "meltpool.py"

data_root = "data/superalloy"
train_pipeline, test_pipeline = _base_.train_pipeline, _base_.test_pipeline
train_pipeline[2] = dict(
    type="mmmetallo.RandomView", size=(192, 192), scale=(1.15, 1.95), stretch=1.2
)
test_pipeline[1].update(scale_factor=1.5, interpolation="bilinear")

source = dict(
    data_root=data_root, declaration="{{fileDirname}}/../declarations/superalloy.yaml", val=[]
)
train_dataloader = dict(dataset=dict(**source, pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(**source, pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(**source, pipeline=test_pipeline))

train_cfg = dict(max_iters=400)
