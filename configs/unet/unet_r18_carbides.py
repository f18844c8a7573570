# The tuned MAUNet without its frequency-aware skips and its attention.
_base_ = "../maunet/maunet_r18_carbides.py"

model = dict(backbone=dict(frequency_aware=False), decode_head=dict(attention=False))
