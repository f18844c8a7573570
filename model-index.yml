Import:
  - configs/maunet/metafile.yml
  - configs/sasapd/metafile.yml
  - configs/unet/metafile.yml
