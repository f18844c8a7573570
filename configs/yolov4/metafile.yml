Collections:
- Name: YOLOv4
  README: configs/yolov4/README.md
Models:
- Name: yolov4_b3_mpmid
  In Collection: YOLOv4
  Config: configs/yolov4/yolov4_b3_mpmid.py
- Name: yolov4_r18_mpmid
  In Collection: YOLOv4
  Config: configs/yolov4/yolov4_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.185, AP50: 0.598}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.319, AP50: 0.701}
