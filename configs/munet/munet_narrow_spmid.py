# Half as wide, for a CPU.
_base_ = "munet_spmid.py"

channels = (16, 32, 64, 128, 256)
model = dict(backbone=dict(channels=channels), decode_head=dict(in_channels=channels))
