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
