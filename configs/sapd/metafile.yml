Collections:
- Name: SAPD
  README: configs/sapd/README.md
Models:
- Name: sapd_x101_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_x101_mpmid.py
- Name: sapd_r18_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.316, AP50: 0.717}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.385, AP50: 0.772}
- Name: sapd_srs_x101_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_srs_x101_mpmid.py
- Name: sapd_srs_r18_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_srs_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.307, AP50: 0.708}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.411, AP50: 0.784}
- Name: sapd_3s_x101_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_3s_x101_mpmid.py
- Name: sapd_3s_r18_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_3s_r18_mpmid.py
  Results:
  - Task: Object Detection
    Dataset: meltpool, under configs/benchmarks/meltpool.py
    Metrics: {mAP: 0.249, AP50: 0.600}
  - Task: Object Detection
    Dataset: superalloy_boxes, under configs/benchmarks/superalloy_boxes.py
    Metrics: {mAP: 0.368, AP50: 0.777}
