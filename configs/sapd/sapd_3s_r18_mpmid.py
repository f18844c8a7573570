# SAPD with SRS and 3S: SASAPD without ALFP.
_base_ = "../_base_/r18_mpmid.py"

model = dict(
    bbox_head=dict(type="mmmetallo.SASAPDHead", strides=(8, 16, 32)),
    train_cfg=dict(assigner=dict(type="mmmetallo.SASAPDAssigner")),
)
