"""Check a folder of labelled images before training on it.

Prints its classes, counts, balance and object sizes, and every problem with its file and its fix.
The exit status is 1 if a problem would stop training.
"""

import argparse
from pathlib import Path

from mmmetallo.cli import _labelled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _labelled.add_arguments(parser)
    parser.add_argument(
        "--draw", type=Path, metavar="DIR", help="draw the labels over the images, into DIR"
    )


def run(args: argparse.Namespace) -> int:
    from dataclasses import replace

    from tqdm import tqdm

    from mmmetallo.labels import label_statistics, read_labelled, review, split_samples

    labelled = read_labelled(args.data, args.declaration)
    samples = tqdm(labelled.samples, "Reading", leave=False, disable=None)
    statistics = label_statistics(samples, labelled.classes)
    splits = split_samples(replace(labelled, samples=statistics.samples))
    problems = labelled.problems + statistics.problems
    problems += review.balance_problems(labelled, statistics, splits)
    print(*review.summary_lines(labelled, statistics, splits), sep="\n")
    print(*review.problem_lines(problems), sep="\n")
    if args.draw:
        for sample in tqdm(statistics.samples, "Drawing", leave=False, disable=None):
            review.draw_labels(sample, labelled.kind, args.draw)
        print(f"Drew {len(statistics.samples)} images into {args.draw}.")
    return int(any(problem.fatal for problem in problems))
