#!/usr/bin/env python
import sys

from mmmetallo.errors import InputError
from mmmetallo.training.benchmark.launch import benchmark

if __name__ == "__main__":
    try:
        benchmark()
    except InputError as error:
        sys.exit(f"error: {error}")
