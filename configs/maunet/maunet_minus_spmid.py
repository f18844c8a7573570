# The paper's "MAUNet-": no batch normalisation, and inference on overlapping tiles.
_base_ = "maunet_spmid.py"

model = dict(
    backbone=dict(norm_cfg=None),
    decode_head=dict(norm_cfg=None),
    test_cfg=dict(mode="slide", crop_size=(256, 256), stride=(192, 192)),
)
