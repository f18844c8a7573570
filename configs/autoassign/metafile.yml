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
