format_version: 1
background: matrix
classes:
- particle
marks: objects
