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
