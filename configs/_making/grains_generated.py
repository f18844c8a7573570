# Generated grains alone: mmmetallo synth grains data/grains --count 4000
_base_ = ["../_base_/models/maunet_instances_r18.py", "../_base_/datasets/numbered_objects.py"]

data_root = "data/grains"
train_dataloader = dict(
    dataset=dict(
        type="mmmetallo.InstanceFolder",
        data_root=data_root,
        split="all",
        pipeline=[*_base_.load, dict(_base_.view, scale=(0.6, 1.1)), *_base_.finish],
    )
)
train_cfg = dict(max_iters=7000)
val_dataloader = val_evaluator = val_cfg = test_evaluator = test_cfg = None
model_card = dict(space_filling=True)
