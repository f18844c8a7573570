# Half as wide, for a CPU.
_base_ = "maunet_minus_spmid.py"

channels = (16, 32, 64, 128, 256)
model = dict(backbone=dict(channels=channels), decode_head=dict(in_channels=channels))
