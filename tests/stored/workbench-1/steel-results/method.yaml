format_version: 1
model: threshold
pixel_sizes:
  steel: 0.5
