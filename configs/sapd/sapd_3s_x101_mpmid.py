# SAPD with SRS and 3S: SASAPD without ALFP.
_base_ = "../_base_/x101_mpmid.py"

model = dict(
    bbox_head=dict(type="mmmetallo.SASAPDHead"),
    train_cfg=dict(assigner=dict(type="mmmetallo.SASAPDAssigner")),
)
