# Generated particles alone: mmmetallo synth particles data/particles --count 2000
_base_ = "grains_generated.py"

load_from = "work_dirs/grains_generated/iter_7000.pth"
model = dict(backbone=dict(init_cfg=None))
data_root = "data/particles"
train_dataloader = dict(dataset=dict(data_root=data_root))
train_cfg = dict(max_iters=4500)
model_card = dict(space_filling=False)
