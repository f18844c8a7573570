#!/usr/bin/env python
import sys

from mmmetallo.engine.launch import test
from mmmetallo.errors import InputError

if __name__ == "__main__":
    try:
        test()
    except InputError as error:
        sys.exit(f"error: {error}")
