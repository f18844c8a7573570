# Grains that differ by colour: Texture Boundary in Metallography (Scientific Computing Lab).
format_version: 1
classes: [grain]
marks: boundaries
specimen: '^(\d+)-'  # crops of one micrograph stay on one side of a split
