"""Open a folder of micrographs in the browser: look, paint, correct, and get the report."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="each subfolder is a specimen")
    add("--out", type=Path, metavar="DIR", help="for the results (default: FOLDER-results)")
    add("--port", type=int, default=0, metavar="N", help="the page's port (default: a free one)")
    add("--no-browser", action="store_true", help="only print the page's address")


def run(args: argparse.Namespace) -> int:
    import webbrowser

    from mmmetallo.workbench import serving

    with serving(args.folder, args.out, args.port) as workbench:
        print(f"The workbench is at {workbench.url}")
        print(f"All that you do there is saved in {workbench.out}. Ctrl+C stops it.", flush=True)
        if not args.no_browser:
            webbrowser.open(workbench.url)
        workbench.run()
    return 0
