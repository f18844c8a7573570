"""Run the speed benchmarks, each in a new process, and print the rows of docs/research/speed.md."""

import argparse
import logging
import multiprocessing
import os
import sys
import time
import warnings
from pkgutil import resolve_name

from timing import HEADER, Options

# The peer at 4096 px needs the most memory, so it comes last.
BENCHMARKS = {
    "sasapd": "networks:sasapd",
    "deform": "deform_conv:deform_conv",
    "assignment": "assignment:assignment",
    "maunet": "networks:maunet_step",
    "particles": "particles:particles",
    "prpca": "prpca:speed",
    "start": "analyze:start",
    "fields": "analyze:fields",
    "mosaic": "analyze:mosaic",
    "workbench": "workbench:workbench",
    "commands": "commands:commands",
    "loading": "commands:loading",
    "inference": "inference:inference",
}


def run(name: str, options: Options) -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    resolve_name(BENCHMARKS[name])(options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--peer-python", metavar="PYTHON", help="one that has compiled mmcv")
    parser.add_argument("--run", help="a run, to time `export` on")
    parser.add_argument("--small", action="store_true", help="tiny inputs, to try the scripts")
    args = parser.parse_args()
    names, options = args.names or BENCHMARKS, Options(args.small, args.peer_python, args.run)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    if "sasapd" in names and not args.peer_python:
        parser.error("sasapd needs --peer-python")
    if "prpca" in names and "MMMETALLO_DATA" not in os.environ:
        parser.error("prpca needs MMMETALLO_DATA")

    print(HEADER, flush=True)
    failed = []
    for name in names:
        started = time.perf_counter()
        process = multiprocessing.get_context("spawn").Process(target=run, args=(name, options))
        process.start()
        process.join()
        print(f"{name} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
        failed += [name] if process.exitcode else []
    sys.exit(f"Failed: {', '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
