format_version: 1
background: matrix
marks: objects
