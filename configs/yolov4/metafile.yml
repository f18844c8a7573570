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
