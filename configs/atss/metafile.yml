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
