#!/usr/bin/env python
import sys

from mmmetallo.engine.launch import train
from mmmetallo.errors import InputError

if __name__ == "__main__":
    try:
        train()
    except InputError as error:
        sys.exit(f"error: {error}")
