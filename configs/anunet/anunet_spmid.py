# ANU-Net with the paper's schedule: 9.2 M parameters.
_base_ = "../unetpp/unetpp_spmid.py"

model = dict(decode_head=dict(attention=True))
