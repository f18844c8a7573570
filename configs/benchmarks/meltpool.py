# Melt pools. One strip of the training set sets the score threshold, and the table reports the
# data set's own validation images.
_base_ = [
    "../_base_/runtimes/detection.py",
    "../_base_/datasets/meltpool.py",
    "../_base_/schedules/cosine.py",
]

train_pipeline, test_pipeline = _base_.train_pipeline, _base_.test_pipeline
train_pipeline[2].update(size=(160, 224), scale=(0.48, 0.81))
test_pipeline[1].update(scale_factor=0.625)

strip = ["Slice1Bottom_*"]
train_dataloader = dict(dataset=dict(val=strip, pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(val=strip, pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(val=strip, pipeline=test_pipeline, split="test"))

model = dict(test_cfg=dict(nms=dict(iou_threshold=0.6)))  # as in the stock heads' own configs
train_cfg = dict(max_iters=500)
optim_wrapper = dict(optimizer=dict(lr=2e-3))
