Collections:
- Name: mU-Net
  README: configs/munet/README.md
Models:
- Name: munet_narrow_spmid
  In Collection: mU-Net
  Config: configs/munet/munet_narrow_spmid.py
- Name: munet_spmid
  In Collection: mU-Net
  Config: configs/munet/munet_spmid.py
