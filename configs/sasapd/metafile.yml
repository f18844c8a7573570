Collections:
- Name: SASAPD
  README: configs/sasapd/README.md
  Paper:
    Title: Quantitative Analysis of Metallographic Image Using Attention-Aware Deep Neural Networks
    URL: https://doi.org/10.3390/s21010043
Models:
- Name: sasapd_r18_meltpool
  In Collection: SASAPD
  Config: configs/sasapd/sasapd_r18_meltpool.py
- Name: sasapd_r18_mpmid
  In Collection: SASAPD
  Config: configs/sasapd/sasapd_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.261, AP50: 0.657}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.397, AP50: 0.801}
- Name: sasapd_x101_mpmid
  In Collection: SASAPD
  Config: configs/sasapd/sasapd_x101_mpmid.py
