# The tuned SASAPD with NMS alone.
_base_ = "../../_base_/models/sasapd_r18.py"

model = dict(bbox_head=dict(voting=False))
