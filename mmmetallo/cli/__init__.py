"""The `mmmetallo` command.

Each module here is one subcommand: its docstring is the help, `add_arguments(parser)` declares
the options and `run(args)` does the work and returns the exit status. Heavy imports go in `run`.
"""

import argparse
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence

from mmmetallo import __version__
from mmmetallo.errors import InputError, explain


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mmmetallo", description="Quantitative metallography.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in (found.name for found in pkgutil.iter_modules(__path__)):
        if name.startswith("_"):
            continue
        module = importlib.import_module(f"{__name__}.{name}")
        about = module.__doc__ or ""
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot take every file name
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(argv)
    try:
        return args.run(args)
    except (InputError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
