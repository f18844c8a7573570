Collections:
- Name: SAUNet
  README: configs/saunet/README.md
Models:
- Name: saunet_narrow_spmid
  In Collection: SAUNet
  Config: configs/saunet/saunet_narrow_spmid.py
- Name: saunet_spmid
  In Collection: SAUNet
  Config: configs/saunet/saunet_spmid.py
