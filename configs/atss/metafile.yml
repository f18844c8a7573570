Collections:
- Name: ATSS
  README: configs/atss/README.md
Models:
- Name: atss_x101_mpmid
  In Collection: ATSS
  Config: configs/atss/atss_x101_mpmid.py
- Name: atss_r18_mpmid
  In Collection: ATSS
  Config: configs/atss/atss_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.284, AP50: 0.694}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.416, AP50: 0.729}
