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

    from mmmetallo.imaging import write_image
    from mmmetallo.imaging.draw import hatch
    from mmmetallo.labels import checking, label_statistics, read_labelled, split_samples
    from mmmetallo.tasks import task_for

    labelled = read_labelled(args.data, args.declaration)
    samples = tqdm(labelled.samples, "Reading", leave=False, disable=None)
    statistics = label_statistics(samples, labelled.classes)
    splits = split_samples(replace(labelled, samples=statistics.samples))
    problems = labelled.problems + statistics.problems
    problems += checking.balance_problems(labelled, statistics, splits)
    print(*checking.summary_lines(labelled, statistics, splits), sep="\n")
    print(*checking.problem_lines(problems), sep="\n")
    if args.draw:
        task = task_for(labelled.kind)
        for sample in tqdm(statistics.samples, "Drawing", leave=False, disable=None):
            picture = task.of_labels(sample).draw(sample.read_image())
            # Such a name is never read as an image or a mask.
            write_image(
                args.draw / f"{sample.name}.overlay.png", hatch(picture, sample.read_valid())
            )
        print(f"Drew {len(statistics.samples)} images into {args.draw}.")
    return int(any(problem.fatal for problem in problems))
