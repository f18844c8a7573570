"""Write generated micrographs on which to try each job: grains, phases, carbides and more."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        type=Path,
        nargs="?",
        default=Path("examples"),
        metavar="DIR",
        help="a new folder",
    )


def run(args: argparse.Namespace) -> int:
    from mmmetallo.synth.examples import write_examples

    write_examples(args.directory)
    print(f"Wrote generated images to {args.directory}. Next:")
    print(f'  mmmetallo open "{Path(args.directory, "grains")}"')
    return 0
