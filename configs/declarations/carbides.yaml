# Cementite particles in ultrahigh-carbon steel (DeCost, Lei, Francis, Holm).
format_version: 1
background: matrix
classes: [carbide]
ignore_margin: 32  # the labels leave out most particles that touch the border
pixel_size: 0.0388um
val: [800C-85H-Q-6, 800C-8H-Q-4, 970C-5M-Q-4]
