"""Apply a preprocessing chain to images, and draw its stages side by side."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="IMAGE_OR_FOLDER")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--chain",
        default="paper-single-phase",
        help="paper-single-phase (default), paper-multi-phase, stages such as prpca,sharpen,"
        " or a .json file of steps",
    )
    parser.add_argument(
        "--data-bar",
        type=int,
        metavar="ROWS",
        help="rows to cut off the bottom; 0 keeps them all (default: found for each image)",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.imaging.batch import parse_chain, preprocess_files

    written, failures = preprocess_files(
        args.inputs, args.out, parse_chain(args.chain), args.data_bar
    )
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    if written:
        print(f"Fields written to {args.out / 'images'}: {written}")
        print(f"Their stages side by side: {args.out / 'stages'}")
    return 1 if failures else 0
