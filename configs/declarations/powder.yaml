# Touching particles of metal powder (Cohn, Anderson, Prost, Tiarks, White, Holm).
# There is no pixel size, as the field widths in the labels contradict each other.
format_version: 1
classes: [powder]
marks: objects
specimen: '^(Sc\d+)'
