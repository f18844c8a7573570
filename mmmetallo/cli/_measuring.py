"""What `analyze` and `measure` share: their options, progress bar and closing summary."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mmmetallo.analysis.settings import Settings
    from mmmetallo.analysis.sources import Source


def add_arguments(parser: argparse.ArgumentParser, inputs: str) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar=inputs, help="each subfolder is a specimen")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add(
        "--method",
        action="append",
        type=Path,
        metavar="FILE",
        help="a YAML file of options, limits and the report's heading, such as the method.yaml"
        " that every run saves. A later file, or an option, overrules it",
    )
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
    add(
        "--whole-image",
        action="store_true",
        default=None,
        help="also measure what looks like resin, empty corners or lettering",
    )
    add("--min-size", metavar="SIZE", help="count objects from this diameter, such as 5um or 4px")
    add(
        "--rolling-direction",
        choices=["horizontal", "vertical"],
        help="report banding along this direction",
    )
    by_class = partial(add, action="append", metavar="CLASS")
    by_class("--grain-size", help="report G for a class whose objects are single grains")
    by_class("--nodularity", help="report nodularity for a class of graphite")
    by_class("--layer", help="report the thickness of a class that is a coating or a scale")


def options_of(args: argparse.Namespace) -> dict[str, Any]:
    from mmmetallo.analysis.method_file import settle_options

    given = vars(args).copy()
    for name in ("inputs", "out", "run"):
        del given[name]
    return settle_options(given.pop("method") or [], given)


def run(inputs: list[Path], out: Path, source: "Source", settings: "Settings") -> int:
    from mmmetallo.analysis.report.terminal import failure_lines, result_lines
    from mmmetallo.analysis.run import run_analysis

    outcome = run_analysis(inputs, out, source, settings, _with_progress)
    summary = outcome.summary
    if not outcome.is_written:
        print(*failure_lines(summary), f"The earlier results in {out} are unchanged.", sep="\n")
        return 1
    if outcome.reused:
        print(f"Reused {outcome.reused} of {len(summary['fields'])} fields, which are unchanged.")
    print(*failure_lines(summary), *result_lines(summary), sep="\n")
    print(f"Report: {out / 'report.html'}")
    return 1 if summary["failed"] else 0


def _with_progress(items: list) -> Iterable:
    from tqdm import tqdm

    every = 0.2 if sys.stderr.isatty() else 10  # seconds; a log gets few lines
    return tqdm(items, unit="field", delay=1, mininterval=every, leave=False)
