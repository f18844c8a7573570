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
        help="names the masks' values or colours (default: labels.yaml beside the masks)",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.analysis.mask_source import MaskSource
    from mmmetallo.analysis.settings import Settings

    options = _measuring.options_of(args)
    declaration = options.get("declaration")
    source = MaskSource(args.inputs, declaration and Path(declaration))
    settings = source.completed(Settings.of(options))
    return _measuring.run(source.inputs, args.out, source, settings)
