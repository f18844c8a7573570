"""What the commands that read a labelled folder share."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="images with their labels")
    parser.add_argument(
        "--declaration", type=Path, metavar="FILE", help="use this in place of DATA/labels.yaml"
    )
