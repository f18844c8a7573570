Collections:
- Name: U-Net
  README: configs/unet/README.md
Models:
- Name: unet_dropout_spmid
  In Collection: U-Net
  Config: configs/unet/unet_dropout_spmid.py
