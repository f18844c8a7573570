#!/usr/bin/env python
import sys

from mmmetallo.errors import InputError, explain
from mmmetallo.training.launch import test

if __name__ == "__main__":
    try:
        test()
    except (InputError, OSError) as error:
        sys.exit(explain(error))
