"""On generated micrographs, train both networks briefly and write a report with every model."""

import argparse
from itertools import count
from pathlib import Path

from mmmetallo.stack import require_stack

NETWORKS = {"maunet": ("spmid", 80, 0.4), "sasapd": ("mpmid", 300, 0.6)}  # data, images, time share
FROM_SCRATCH = ["model.backbone.init_cfg=None"]  # so that the demo downloads nothing
# For each ready model, its folder of the examples and how that is analysed.
READY_JOBS: dict[str, tuple[str, dict]] = {
    "carbides": ("carbides", {"pixel_size": "0.04um"}),
    "cast-iron": ("cast-iron", {"pixel_size": "1um"}),
    "grains": ("grains", {"pixel_size": "0.5um"}),
    "particles": ("powder", {"pixel_size": "0.5um"}),
    "threshold": ("oxide", {"pixel_size": "0.2um", "particles": "dark", "layer": "particle"}),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("demo"), metavar="DIR")
    parser.add_argument(
        "--minutes", type=float, default=6, metavar="N", help="for both networks (default: 6)"
    )


def run(args: argparse.Namespace) -> int:
    require_stack("Training")
    from mmmetallo.analysis import analyze
    from mmmetallo.evaluation import score_lines
    from mmmetallo.labels import read_labelled, split_samples
    from mmmetallo.synth import write_dataset
    from mmmetallo.synth.examples import write_examples
    from mmmetallo.training.run import train

    folder = next(path for n in count(1) if not (path := args.out / f"run-{n}").exists())
    for network, (kind, images, share) in NETWORKS.items():
        print(f"\n== {network} on generated {kind} images ==", flush=True)
        data, trained = folder / kind, folder / network
        write_dataset(kind, data, count=images)
        minutes = args.minutes * share
        scores = train(data, trained, model=network, minutes=minutes, options=FROM_SCRATCH)
        print(*score_lines(scores), sep="\n")
        unseen = [sample.field.path for sample in split_samples(read_labelled(data))["test"]]
        analyze(unseen, folder / f"{network}-report", model=trained)
    write_examples(folder / "examples")
    for model, (job, options) in READY_JOBS.items():
        analyze(folder / "examples" / job, folder / f"{model}-report", model=model, **options)
    print("\nAll of these figures are from generated images. Open the reports:")
    for model in (*NETWORKS, *READY_JOBS):
        print(f"  {folder / f'{model}-report' / 'report.html'}")
    return 0
