# mU-Net with the paper's schedule: 8.9 M parameters.
_base_ = "../maunet/maunet_spmid.py"

model = dict(backbone=dict(type="mmmetallo.MUNet"), decode_head=dict(attention=False))
