# Microconstituents of ultrahigh-carbon steel (DeCost, Lei, Francis, Holm).
# The pixel sizes come from the folder's pixel_size.csv.
format_version: 1
background: matrix
classes:
  network: 85
  spheroidite: 170
  widmanstatten: 255
val: [uhcs0006, uhcs1648, uhcs0295, uhcs1289]  # the authors' fold 3
