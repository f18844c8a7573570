# The tuned MAUNet without the paper's two parts: a U-Net on the same encoder.
_base_ = "../../_base_/models/maunet_r18.py"

model = dict(backbone=dict(frequency_aware=False), decode_head=dict(attention=False))
