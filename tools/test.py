#!/usr/bin/env python
import sys

from mmmetallo.engine.launch import test
from mmmetallo.errors import InputError, explain

if __name__ == "__main__":
    try:
        test()
    except (InputError, OSError) as error:
        sys.exit(explain(error))
