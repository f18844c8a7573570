"""Say what is installed, what is wrong with it and how to fix that."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no options."""


def run(args: argparse.Namespace) -> int:
    from mmmetallo.doctor import examine

    problems = 0
    for finding in examine():
        print(finding, flush=True)
        problems += finding.status == "PROBLEM"
    print(
        f"\nProblems found: {problems}. Fix the first one first." if problems else "\nNo problem."
    )
    return 1 if problems else 0
