#!/usr/bin/env python
import sys

from mmmetallo.errors import InputError, explain
from mmmetallo.training.launch import train

if __name__ == "__main__":
    try:
        train()
    except (InputError, OSError) as error:
        sys.exit(explain(error))
