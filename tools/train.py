#!/usr/bin/env python
import sys

from mmmetallo.engine.launch import train
from mmmetallo.errors import InputError, explain

if __name__ == "__main__":
    try:
        train()
    except (InputError, OSError) as error:
        sys.exit(explain(error))
