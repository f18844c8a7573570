# SAPD with SRS: levels are weighed by SAPD's selector.
_base_ = "sapd_3s_r18_mpmid.py"

model = dict(bbox_head=dict(level_selector=dict(type="mmmetallo.SAPDSelector", channels=64)))
