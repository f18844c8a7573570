"""Score a model on labelled images, by the usual metrics and in lab units."""

import argparse
from pathlib import Path

from mmmetallo.cli import _labelled
from mmmetallo.ready import READY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="RUN", help=f"a run, a model file or one of {', '.join(READY)}"
    )
    _labelled.add_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.json", help="also write the scores here")
    parser.add_argument(
        "--split",
        choices=["train", "val", "test", "all"],
        help="default: DATA's test set, else its val set, else all, less the run's training images",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.evaluation import evaluate, score_lines

    scores = evaluate(args.model, args.data, args.declaration, args.split, args.out)
    print(*score_lines(scores), sep="\n")
    return 0
