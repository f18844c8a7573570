Collections:
- Name: MAUNet for numbered objects
  README: configs/maunet_instances/README.md
Models:
- Name: grains_generated
  In Collection: MAUNet for numbered objects
  Config: configs/maunet_instances/grains_generated.py
- Name: grains_shipped
  In Collection: MAUNet for numbered objects
  Config: configs/maunet_instances/grains_shipped.py
  Results:
  - Task: Instance Segmentation
    Dataset: grains_316l, the test fields
    Metrics: {Jaccard: 0.726}
- Name: particles_generated
  In Collection: MAUNet for numbered objects
  Config: configs/maunet_instances/particles_generated.py
- Name: particles_shipped
  In Collection: MAUNet for numbered objects
  Config: configs/maunet_instances/particles_shipped.py
  Results:
  - Task: Instance Segmentation
    Dataset: powder, each image left out in turn
    Metrics: {Jaccard: 0.761}
