#!/usr/bin/env python
from mmmetallo.errors import run_tool
from mmmetallo.training.benchmark.launch import benchmark

if __name__ == "__main__":
    run_tool(benchmark)
