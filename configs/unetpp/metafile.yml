Collections:
- Name: UNet++
  README: configs/unetpp/README.md
Models:
- Name: unetpp_narrow_spmid
  In Collection: UNet++
  Config: configs/unetpp/unetpp_narrow_spmid.py
- Name: unetpp_spmid
  In Collection: UNet++
  Config: configs/unetpp/unetpp_spmid.py
