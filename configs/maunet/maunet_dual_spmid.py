# The paper's "MAUNet (Dual)": dual-path attention, but plain skips. 7.9 M parameters.
_base_ = "maunet_spmid.py"

model = dict(backbone=dict(frequency_aware=False))
