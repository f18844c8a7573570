"""Training and testing: `mmmetallo train`, the tools, their Runner and the benchmark."""
