"""What `analyze` and `measure` share: their options, progress and last words."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmmetallo.analysis.sources import Source


def add_arguments(parser: argparse.ArgumentParser, inputs: str) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar=inputs, help="each subfolder is a specimen")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add(
        "--pixel-size",
        metavar="SIZE_OR_CSV",
        help="such as 0.039um, or a table with columns image and um_per_px (default: metadata)",
    )
    add(
        "--data-bar",
        type=int,
        metavar="ROWS",
        help="rows to leave out at the bottom, 0 for none (default: those of an image's data bar)",
    )
    add("--rolling-direction", choices=["horizontal", "vertical"], help="report banding along it")
    by_class = partial(add, action="append", default=[], metavar="CLASS")
    by_class("--grain-size", help="report G for a class whose objects are single grains")
    by_class("--nodularity", help="report nodularity for a class of graphite")


def run(args: argparse.Namespace, source: "Source") -> int:
    from mmmetallo.analysis.report.terminal import result_lines
    from mmmetallo.analysis.run import run_analysis
    from mmmetallo.analysis.settings import Settings

    settings = Settings(**{field.name: getattr(args, field.name) for field in fields(Settings)})
    outcome = run_analysis(args.inputs, args.out, source, settings, _with_progress)
    if outcome.reused:
        print(f"Reused {outcome.reused} of {len(outcome.records)} fields, which are unchanged.")
    print(*result_lines(outcome.summary), f"Report: {args.out / 'report.html'}", sep="\n")
    return 1 if outcome.summary["failed"] else 0


def _with_progress(items: list) -> Iterable:
    from tqdm import tqdm

    every = 0.2 if sys.stderr.isatty() else 10  # seconds; a log gets few lines
    return tqdm(items, unit="field", delay=1, mininterval=every, leave=False)
