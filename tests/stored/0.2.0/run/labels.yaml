format_version: 1
background: matrix
classes:
  matrix: 0
  carbide: 1
