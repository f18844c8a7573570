"""Measure masks from any other tool, and write the same report as analyze."""

import argparse
from pathlib import Path

from mmmetallo.cli import _measuring


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _measuring.add_arguments(parser, "MASK_OR_FOLDER")
    parser.add_argument(
        "--declaration",
        type=Path,
        metavar="FILE",
        help="names the masks' values or colours (default: labels.yaml in the first folder)",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.analysis.mask_source import MaskSource

    source = MaskSource(args.inputs[0], args.declaration)
    declared = source.declared
    if args.pixel_size is None:
        size = declared.pixel_size
        args.pixel_size = declared.path.parent / size if isinstance(size, str) else size
    if args.data_bar is None:
        args.data_bar = declared.data_bar_rows
    return _measuring.run(args, source)
