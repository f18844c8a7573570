format_version: 1
format: masks
background: ferrite
classes:
  ferrite: 255
  pearlite: "#FF0000"
  no: [85, 85, 85]
painted: true
nearest: false
ignore: [7, "#00ff00"]
ignore_margin: 32
data_bar_rows: 38
pixel_size: 39 nm
val: [0012, 1e3]
test: ["b/*"]
specimen: '^([^_]+)_'
