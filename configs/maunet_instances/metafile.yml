Collections:
- Name: MAUNet for numbered objects
  README: configs/maunet_instances/README.md
Models:
- Name: maunet_instances_r18
  In Collection: MAUNet for numbered objects
  Config: configs/maunet_instances/maunet_instances_r18.py
- Name: grains_shipped
  In Collection: MAUNet for numbered objects
  Alias: grains
  Config: configs/maunet_instances/grains_shipped.py
  Weights: mmmetallo://grains
  Results:
  - Task: Instance Segmentation
    Dataset: grains_316l, the test fields
    Metrics: {Jaccard: 0.726}
- Name: particles_shipped
  In Collection: MAUNet for numbered objects
  Alias: particles
  Config: configs/maunet_instances/particles_shipped.py
  Weights: mmmetallo://particles
  Results:
  - Task: Instance Segmentation
    Dataset: powder, each image left out in turn
    Metrics: {Jaccard: 0.803}
