# Melt pools in sections of additively made metal (NASA). The folder reads the same without this.
format_version: 1
background: matrix
classes: [melt pool]
