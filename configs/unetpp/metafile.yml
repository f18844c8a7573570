Collections:
- Name: UNet++
  README: configs/unetpp/README.md
Models:
- Name: unetpp_narrow_spmid
  In Collection: UNet++
  Config: configs/unetpp/unetpp_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.715, Dice: 0.834}
- Name: unetpp_spmid
  In Collection: UNet++
  Config: configs/unetpp/unetpp_spmid.py
