format_version: 1
background: matrix
classes:
  matrix: 0
  particle: 1
marks: classes
ignore:
- 255
