Collections:
- Name: MAUNet
  README: configs/maunet/README.md
  Paper:
    Title: Quantitative Analysis of Metallographic Image Using Attention-Aware Deep Neural Networks
    URL: https://doi.org/10.3390/s21010043
Models:
- Name: maunet_r18_carbides
  In Collection: MAUNet
  Config: configs/maunet/maunet_r18_carbides.py
- Name: maunet_shipped
  In Collection: MAUNet
  Alias: carbides
  Config: configs/maunet/maunet_shipped.py
  Weights: mmmetallo://carbides
- Name: maunet_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_spmid.py
- Name: maunet_narrow_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.723, Dice: 0.839}
- Name: maunet_dual_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_dual_spmid.py
- Name: maunet_dual_narrow_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_dual_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.662, Dice: 0.796}
- Name: maunet_minus_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_minus_spmid.py
- Name: maunet_minus_narrow_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_minus_narrow_spmid.py
  Results:
  - Task: Semantic Segmentation
    Dataset: carbides, under configs/benchmarks/carbides.py
    Metrics: {IoU: 0.641, Dice: 0.781}
