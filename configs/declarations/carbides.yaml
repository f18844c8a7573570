# Cementite particles in ultrahigh-carbon steel (DeCost, Lei, Francis, Holm).
format_version: 1
background: matrix
classes: [carbide]
ignore_margin: 32  # the labels leave out most particles that touch the border
pixel_size: 0.0388um
# One image a heat treatment. The labels of 800C-24H-Q-2, 800C-24H-Q-6 and 800C-85H-Q-3 lie about
# a pixel off their images, so those would not score a model fairly.
val: [800C-85H-Q-6, 800C-8H-Q-4, 970C-5M-Q-4]
