Collections:
- Name: U-Net
  README: configs/unet/README.md
Models:
- Name: unet_dropout_spmid
  In Collection: U-Net
  Config: configs/unet/unet_dropout_spmid.py
- Name: unet_narrow_spmid
  In Collection: U-Net
  Config: configs/unet/unet_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.694, Dice: 0.819}
- Name: unet_spmid
  In Collection: U-Net
  Config: configs/unet/unet_spmid.py
