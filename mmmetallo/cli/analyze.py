"""Find and measure the particles or phases in micrographs, and write a report."""

import argparse

from mmmetallo.cli import _measuring
from mmmetallo.ready import DEFAULT, READY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _measuring.add_arguments(parser, "IMAGE_OR_FOLDER")
    parser.add_argument(
        "--model",
        help=f"{', '.join(READY)}, a training run's folder or a model file (default: {DEFAULT})",
    )
    parser.add_argument(
        "--particles",
        choices=["auto", "bright", "dark"],
        help="whether they are brighter or darker than the matrix (default: judge each image)",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="LEVEL",
        help="for --model threshold: the grey level, 0 to 255 (default: found for each image)",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.analysis.settings import Settings
    from mmmetallo.analysis.sources import ModelSource

    options = _measuring.options_of(args)
    return _measuring.run(args.inputs, args.out, ModelSource.of(options), Settings.of(options))
