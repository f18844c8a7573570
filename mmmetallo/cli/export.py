"""Write a trained model as one ONNX file, which `analyze` runs without torch."""

import argparse
from pathlib import Path

from mmmetallo.stack import require_stack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="RUN|CHECKPOINT")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.onnx")
    parser.add_argument(
        "--config", type=Path, help="use this config instead of the run's; it is run as Python"
    )
    parser.add_argument(
        "--images",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="training images (no masks), so that the model can warn of images unlike them",
    )
    parser.add_argument(
        "--empty-images",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="training images without objects, so that such fields get no warning",
    )
    parser.add_argument("--half", action="store_true", help="store float16 weights: half the size")
    parser.add_argument(
        "--int8",
        action="store_true",
        help="run 3x3 layers in 8 bits; refused if that changes the masks found in --images",
    )


def run(args: argparse.Namespace) -> int:
    require_stack("Exporting")
    from mmmetallo.deploy import export

    agreement = export(
        args.source,
        args.out,
        args.config,
        images=args.images,
        empty_images=args.empty_images,
        half=args.half,
        int8=args.int8,
    )
    print(f"The export matches torch to {agreement.difference:.1e} of the largest output.")
    if args.int8:
        print(f"In 8 bits its masks agree to an IoU of {agreement.int8_iou:.4f}.")
    print(f"Wrote {args.out} ({args.out.stat().st_size / 1e6:.1f} MB)")
    return 0
