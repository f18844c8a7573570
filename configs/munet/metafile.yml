Collections:
- Name: mU-Net
  README: configs/munet/README.md
Models:
- Name: munet_narrow_spmid
  In Collection: mU-Net
  Config: configs/munet/munet_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.725, Dice: 0.840}
- Name: munet_spmid
  In Collection: mU-Net
  Config: configs/munet/munet_spmid.py
