format_version: 1
model: threshold
particles: bright
threshold: 128
pixel_size: 0.5um
pixel_sizes:
  generated_1_00001.png: 0.51
whole_image: false
min_size: 2um
limits:
  particle:
    area_fraction:
      min: 1 %
      max: 95 %
    d50_um:
      max: 0.5
decision_rule: interval
laboratory: Example laboratory
report_number: '0007'
operator: A. Example
signatures:
- Tested by
paper: A4
specimens: specimens.csv
