# A small DenseNet from scratch under a narrow decoder, for a CPU.
_base_ = "saunet_spmid.py"

model = dict(
    backbone=dict(growth_rate=16, blocks=(2, 4, 6, 4), stem_channels=32, init_cfg=None),
    decode_head=dict(
        in_channels=(3, 32, 48, 72, 136), channels=(16, 32, 48, 64, 128), shape_channels=(16, 8, 4)
    ),
)
