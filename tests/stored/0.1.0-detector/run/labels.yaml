format_version: 1
background: matrix
classes:
- ferrite
- pearlite
- segregation_band
- upper_bainite
