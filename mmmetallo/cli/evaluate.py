"""Score a model on labelled images, in the field's metrics and in lab units."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="RUN", help="a run, a model file, carbides or threshold")
    parser.add_argument("data", type=Path, metavar="DATA", help="images with their labels")
    parser.add_argument("--out", type=Path, metavar="FILE.json", help="also write the scores here")
    parser.add_argument(
        "--declaration", type=Path, metavar="FILE", help="use this in place of DATA/labels.yaml"
    )
    parser.add_argument(
        "--split",
        choices=["train", "val", "test", "all"],
        help="default: DATA's test set, else its val set, else all, less the run's training images",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.scoring import describe, evaluate

    print(describe(evaluate(args.model, args.data, args.declaration, args.split, args.out)))
    return 0
