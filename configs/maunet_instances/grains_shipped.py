# The ready grain model, to be trained further on any labelled folder.
_base_ = "maunet_instances_r18.py"

load_from = "mmmetallo://grains"
model = dict(backbone=dict(init_cfg=None))
model_card = dict(credit="It started from mmmetallo's model `grains` (CC BY 4.0)")
