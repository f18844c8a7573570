Collections:
- Name: MAUNet
  README: configs/maunet/README.md
  Paper:
    Title: Quantitative Analysis of Metallographic Image Using Attention-Aware Deep Neural Networks
    URL: https://doi.org/10.3390/s21010043
Models:
- Name: maunet_r18_carbides
  In Collection: MAUNet
  Config: configs/maunet/maunet_r18_carbides.py
- Name: maunet_shipped
  In Collection: MAUNet
  Config: configs/maunet/maunet_shipped.py
- Name: maunet_spmid
  In Collection: MAUNet
  Config: configs/maunet/maunet_spmid.py
