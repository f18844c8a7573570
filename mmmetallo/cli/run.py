"""Run a Python script, such as a toolbox's own tools/test.py, with mmmetallo imported first.

The script then finds mmcv's ops where they are not compiled, and `mmmetallo::` bases.
"""

import argparse
import runpy
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")


def run(args: argparse.Namespace) -> int:
    sys.argv = [str(args.script), *args.arguments]
    sys.path.insert(0, str(args.script.resolve().parent))  # as Python itself would
    runpy.run_path(str(args.script), run_name="__main__")
    return 0
