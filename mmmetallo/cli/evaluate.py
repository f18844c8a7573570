"""Score a model on labelled images, in the field's metrics and in lab units."""

import argparse
from pathlib import Path

from mmmetallo.cli import _labelled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="RUN", help="a run, a model file, carbides or threshold")
    _labelled.add_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.json", help="also write the scores here")
    parser.add_argument(
        "--split",
        choices=["train", "val", "test", "all"],
        help="default: DATA's test set, else its val set, else all, less the run's training images",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.scoring import describe, evaluate

    print(describe(evaluate(args.model, args.data, args.declaration, args.split, args.out)))
    return 0
