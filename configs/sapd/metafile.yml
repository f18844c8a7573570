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
- Name: sapd_srs_x101_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_srs_x101_mpmid.py
- Name: sapd_srs_r18_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_srs_r18_mpmid.py
- Name: sapd_3s_x101_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_3s_x101_mpmid.py
- Name: sapd_3s_r18_mpmid
  In Collection: SAPD
  Config: configs/sapd/sapd_3s_r18_mpmid.py
