# The CPU-size twin of x101_mpmid.py.
_base_ = ["models/fpn_r18.py", "datasets/mpmid.py", "schedules/paper.py"]

model = dict(bbox_head=dict(norm_cfg=dict(type="GN", num_groups=16)))
mixed_precision = True
