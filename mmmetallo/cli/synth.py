"""Generate labelled micrographs to try the networks on.

spmid: carbide particles with masks. matrix: the same steel without carbides.
mpmid: ferrite, pearlite, bands and bainite with boxes.
grains: etched grains, numbered. particles: particles that touch or overlap, numbered.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=["spmid", "matrix", "mpmid", "grains", "particles"])
    parser.add_argument("directory", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--count", type=int, default=200, help="images in all (default: 200)")
    parser.add_argument(
        "--size",
        type=int,
        metavar="PX",
        help="side of an image (default: 256 spmid and matrix, 224 mpmid, 320 otherwise)",
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same files")


def run(args: argparse.Namespace) -> int:
    from mmmetallo.synth import write_dataset

    write_dataset(args.kind, args.directory, args.count, args.size, args.seed)
    print(f"Wrote {args.count} generated images to {args.directory}")
    return 0
