Collections:
- Name: ANU-Net
  README: configs/anunet/README.md
Models:
- Name: anunet_narrow_spmid
  In Collection: ANU-Net
  Config: configs/anunet/anunet_narrow_spmid.py
- Name: anunet_spmid
  In Collection: ANU-Net
  Config: configs/anunet/anunet_spmid.py
