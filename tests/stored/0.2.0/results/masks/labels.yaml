format_version: 1
background: matrix
classes:
- carbide
marks: classes
ignore:
- 255
