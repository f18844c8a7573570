"""Write a folder of labelled images as COCO or as masks, for other tools."""

import argparse
from pathlib import Path

from mmmetallo.cli import _labelled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _labelled.add_arguments(parser)
    parser.add_argument("--to", choices=["coco", "masks"], required=True)
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new folder")


def run(args: argparse.Namespace) -> int:
    from mmmetallo.labels import read_labelled
    from mmmetallo.labels.converting import convert, has_ignored_pixels

    labelled = read_labelled(args.data, args.declaration)
    for problem in labelled.problems:
        if not problem.fatal:
            print(f"warning: {problem}")
    convert(labelled, args.to, args.out)
    if args.to == "coco" and any(map(has_ignored_pixels, labelled.samples)):
        print("warning: COCO cannot mark unlabelled pixels, so they have become background.")
    print(f"Wrote {len(labelled.samples)} images with their labels to {args.out}.")
    return 0
