#!/usr/bin/env python
import sys

from mmmetallo.comparison.launch import benchmark
from mmmetallo.errors import InputError

if __name__ == "__main__":
    try:
        benchmark()
    except InputError as error:
        sys.exit(f"error: {error}")
