Collections:
- Name: FCOS
  README: configs/fcos/README.md
Models:
- Name: fcos_x101_mpmid
  In Collection: FCOS
  Config: configs/fcos/fcos_x101_mpmid.py
- Name: fcos_r18_mpmid
  In Collection: FCOS
  Config: configs/fcos/fcos_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.310, AP50: 0.677}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.410, AP50: 0.758}
