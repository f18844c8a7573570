"""What tools/benchmark.py does."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mmengine.config import DictAction

from mmmetallo.errors import InputError
from mmmetallo.training.benchmark.benchmark import Benchmark
from mmmetallo.training.benchmark.settings import with_fold
from mmmetallo.training.benchmark.store import stored_trials
from mmmetallo.training.benchmark.tables import write_tables
from mmmetallo.training.benchmark.timing import time_models
from mmmetallo.training.runner.processes import keep_freed_memory


def benchmark(argv: Sequence[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    if args.out.is_file():
        raise InputError(f"--out {args.out} is a file. Name a folder.")
    if min(args.seeds) < 0 or max(args.seeds) >= 2**32:
        raise InputError("--seeds must lie between 0 and 2^32 - 1.")
    keep_freed_memory()  # as a Runner would, so that a call which trains nothing times alike
    job = Benchmark(
        args.protocol,
        args.configs,
        out=args.out,
        data_root=args.data_root,
        seeds=args.seeds,
        folds=args.folds,
        options=args.cfg_options or {},
    )
    failed = job.run()
    trials = stored_trials(args.out)
    write_tables(args.out, trials, {})  # first, in case the timing is cut short
    finished = [trial for trial in reversed(trials) if trial.has("result")]
    weights = {trial.name: trial.weights for trial in finished if trial.weights.exists()}
    if weights and not args.no_timing:
        loader = with_fold(job.protocol, next(iter(job.data))).test_dataloader
        write_tables(args.out, trials, time_models(weights, loader))
    print((args.out / "table.md").read_text(encoding="utf-8"))
    print(f"This table is in {args.out / 'table.md'}")
    if failed:
        raise InputError(f"These runs failed: {', '.join(map(str, failed))}. The table says why.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Train and test several models alike.")
    parser.add_argument("protocol", type=Path, help="the config with the data and the schedule")
    parser.add_argument("configs", type=Path, nargs="+", help="the configs with the models")
    parser.add_argument("--out", type=Path, required=True, help="for the runs and the table")
    parser.add_argument("--data-root", help="the data set's folder")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--folds", type=int, nargs="+", help="of the protocol's (default: all)")
    parser.add_argument("--no-timing", action="store_true", help="do not measure inference speed")
    parser.add_argument("--cfg-options", nargs="+", action=DictAction, metavar="KEY=VALUE")
    return parser
