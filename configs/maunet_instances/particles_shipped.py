# The ready particle model, to be trained further on any labelled folder.
_base_ = "maunet_instances_r18.py"

load_from = "mmmetallo://particles"
model = dict(backbone=dict(init_cfg=None))
model_card = dict(credit="It started from mmmetallo's model `particles` (CC BY 4.0)")
