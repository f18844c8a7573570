# A plain U-Net with batch normalisation, 10 % dropout after each double convolution and
# 23 convolutions, trained by focal Tversky loss.
_base_ = "../maunet/maunet_spmid.py"

model = dict(
    backbone=dict(frequency_aware=False, dropout=0.1),
    decode_head=dict(
        attention=False, dropout=0.1, loss_decode=dict(type="mmmetallo.FocalTverskyLoss")
    ),
)
