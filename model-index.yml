Import:
  - configs/maunet/metafile.yml
  - configs/sasapd/metafile.yml
  - configs/unet/metafile.yml
  - configs/unetpp/metafile.yml
  - configs/anunet/metafile.yml
  - configs/munet/metafile.yml
  - configs/saunet/metafile.yml
  - configs/deeplabv3plus/metafile.yml
  - configs/yolov4/metafile.yml
