# The tuned SASAPD with SAPD's point weights.
_base_ = "../../_base_/models/sasapd_r18.py"

model = dict(train_cfg=dict(assigner=dict(point_weights="centre")))
