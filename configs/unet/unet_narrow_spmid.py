# Half as wide, for a CPU.
_base_ = "unet_spmid.py"

model = dict(backbone=dict(base_channels=16), decode_head=dict(in_channels=16, channels=16))
