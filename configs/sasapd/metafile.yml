Collections:
- Name: SASAPD
  README: configs/sasapd/README.md
  Paper:
    Title: Quantitative Analysis of Metallographic Image Using Attention-Aware Deep Neural Networks
    URL: https://doi.org/10.3390/s21010043
Models:
- Name: sasapd_r18_meltpool
  In Collection: SASAPD
  Config: configs/sasapd/sasapd_r18_meltpool.py
- Name: sasapd_r18_mpmid
  In Collection: SASAPD
  Config: configs/sasapd/sasapd_r18_mpmid.py
- Name: sasapd_x101_mpmid
  In Collection: SASAPD
  Config: configs/sasapd/sasapd_x101_mpmid.py
