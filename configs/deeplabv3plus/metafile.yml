Collections:
- Name: DeepLabV3+
  README: configs/deeplabv3plus/README.md
Models:
- Name: deeplabv3plus_r18_spmid
  In Collection: DeepLabV3+
  Config: configs/deeplabv3plus/deeplabv3plus_r18_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.658, Dice: 0.794}
- Name: deeplabv3plus_spmid
  In Collection: DeepLabV3+
  Config: configs/deeplabv3plus/deeplabv3plus_spmid.py
