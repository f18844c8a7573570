# The tuned SASAPD on the plain FPN.
_base_ = "../../_base_/models/sasapd_r18.py"

model = dict(neck=_base_.model.neck[:1])
