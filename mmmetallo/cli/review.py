"""Accept or exclude fields of a results folder, or list what has been decided about them.

The decisions are saved. Run `analyze` or `measure` again to put them into the report.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="RESULTS")
    parser.add_argument(
        "images",
        nargs="*",
        metavar="IMAGE",
        help='a name from the report, or a pattern such as "steel/*"',
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--accept", action="store_true", help="keep their results, and count them in the means")
    add("--exclude", metavar="REASON", help="leave them out of the means")
    add("--reset", action="store_true", help="set their decisions and corrections aside")


def run(args: argparse.Namespace) -> int:
    from mmmetallo.analysis.deciding import decide

    print(*decide(args.out, args.images, args.accept, args.exclude, args.reset), sep="\n")
    return 0
