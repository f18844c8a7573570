"""Train a model on a folder of labelled images, within the time given.

RUN gets an OpenMMLab config, checkpoints, scores, curves, overlays and the exported model,
which `mmmetallo analyze --model RUN` then uses.
"""

import argparse
import sys
import time
from pathlib import Path

from mmmetallo.cli import _labelled
from mmmetallo.errors import InputError
from mmmetallo.stack import require_stack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _labelled.add_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="RUN", help="a new folder")
    parser.add_argument(
        "--model",
        metavar="maunet|sasapd|instances|quick|CONFIG",
        help="default: maunet for masks and outlines, sasapd for boxes, instances for numbered "
        "objects and traced grains. quick learns from a few strokes, without torch",
    )
    parser.add_argument(
        "--minutes", type=float, default=10, metavar="N", help="for the whole command (default: 10)"
    )
    parser.add_argument("--resume", action="store_true", help="finish RUN if it was interrupted")
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="change the derived config, as with tools/train.py",
    )


def run(args: argparse.Namespace) -> int:
    scores = _train_quick(args) if args.model == "quick" else _train_network(args)
    from mmmetallo.evaluation import score_lines

    print("", *score_lines(scores), sep="\n")
    print(f"\nThe model, its scores and overlays are in {args.out}. Next:")
    print(f'  mmmetallo analyze FOLDER --model "{args.out}" --out DIR')
    return 0


def _train_quick(args: argparse.Namespace) -> dict:
    from mmmetallo.training.quick import train_quick

    if args.cfg_options or args.resume:
        raise InputError("--model quick takes neither --cfg-options nor --resume. Leave them out.")
    return train_quick(
        args.data, args.out, args.declaration, lambda text: print("warning:", text, file=sys.stderr)
    )


def _train_network(args: argparse.Namespace) -> dict:
    started = time.monotonic()
    require_stack("Training a network", "Or use --model quick, which needs none of it.")
    from mmmetallo.training.run import train

    return train(
        args.data,
        args.out,
        model=args.model,
        minutes=args.minutes,
        declaration=args.declaration,
        options=args.cfg_options,
        resume=args.resume,
        started=started,
    )
