# Precipitates in a nickel superalloy: NASA's Super1 (Stuckner, Harder, Smith).
format_version: 1
background: matrix
painted: true
classes:
  secondary: "#0000ff"
  tertiary: "#ff0000"
