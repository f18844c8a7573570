# Traced grain boundaries in etched 316L (Warren, Raju, Prasad and others).
format_version: 1
classes: [grain]
marks: boundaries
min_grain_area: 200
pixel_size: 0.444um
# These training fields overlap, and each group must stay on one side of a split:
# 1 2, 3 4, 7 40, 11 12, 16 37, 17 36, 18 35, 22 23, and 15 29 38 39.
val: [RG3, RG4, RG14, RG25, RG32]
