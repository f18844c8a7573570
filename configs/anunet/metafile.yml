Collections:
- Name: ANU-Net
  README: configs/anunet/README.md
Models:
- Name: anunet_narrow_spmid
  In Collection: ANU-Net
  Config: configs/anunet/anunet_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.707, Dice: 0.828}
- Name: anunet_spmid
  In Collection: ANU-Net
  Config: configs/anunet/anunet_spmid.py
