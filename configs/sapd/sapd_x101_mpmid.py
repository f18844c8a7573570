# SAPD: points are weighed by their place in the box, and levels by a selector.
_base_ = "sapd_srs_x101_mpmid.py"

model = dict(train_cfg=dict(assigner=dict(point_weights="centre")))
