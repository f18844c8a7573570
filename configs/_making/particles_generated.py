# Generated particles alone: mmmetallo synth particles data/particles --count 2000
_base_ = "grains_generated.py"

load_from = "mmmetallo://grains"
model = dict(backbone=dict(init_cfg=None))
data_root = "data/particles"
train_dataloader = dict(dataset=dict(data_root=data_root))
train_cfg = dict(max_iters=3500)
model_card = dict(space_filling=False)
