# UNet++ with the paper's schedule: 9.0 M parameters.
_base_ = "../maunet/maunet_spmid.py"

model = dict(
    backbone=dict(frequency_aware=False), decode_head=dict(type="mmmetallo.NestedUNetHead")
)
