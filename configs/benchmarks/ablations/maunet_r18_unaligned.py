# The tuned MAUNet on the labels as they lie.
_base_ = "../../_base_/models/maunet_r18.py"

model = dict(decode_head=dict(align_labels=False))
