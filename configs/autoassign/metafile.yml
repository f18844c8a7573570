Collections:
- Name: AutoAssign
  README: configs/autoassign/README.md
Models:
- Name: autoassign_x101_mpmid
  In Collection: AutoAssign
  Config: configs/autoassign/autoassign_x101_mpmid.py
- Name: autoassign_r18_mpmid
  In Collection: AutoAssign
  Config: configs/autoassign/autoassign_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.234, AP50: 0.626}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.326, AP50: 0.716}
