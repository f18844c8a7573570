"""tools/benchmark.py: several models under one protocol, and the table that compares them."""
