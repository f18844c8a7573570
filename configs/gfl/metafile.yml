Collections:
- Name: GFL
  README: configs/gfl/README.md
Models:
- Name: gfl_x101_mpmid
  In Collection: GFL
  Config: configs/gfl/gfl_x101_mpmid.py
- Name: gfl_r18_mpmid
  In Collection: GFL
  Config: configs/gfl/gfl_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.342, AP50: 0.722}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.428, AP50: 0.712}
