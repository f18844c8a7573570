Collections:
- Name: SAUNet
  README: configs/saunet/README.md
Models:
- Name: saunet_narrow_spmid
  In Collection: SAUNet
  Config: configs/saunet/saunet_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.728, Dice: 0.843}
- Name: saunet_spmid
  In Collection: SAUNet
  Config: configs/saunet/saunet_spmid.py
