"""What the speed benchmarks share: clocks, other processes, and the rows of their table."""

import inspect
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
HEADER = "| Work | Ours | Peer | Times faster |\n" + "|---" * 4 + "|"


class Options(NamedTuple):
    small: bool = False
    peer_python: str | None = None
    run: str | None = None


class Usage(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def best_seconds(work: Callable[[], Any], budget: float = 1.0) -> float:
    """The quickest of as many runs as start within `budget` seconds."""
    times: list[float] = []
    while not times or sum(times) < budget:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def process_usage(*arguments: Any) -> Usage:
    """Wall time and peak memory of a whole Python process. Needs Linux or macOS."""
    command = [sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Usage(time.perf_counter() - started, usage.ru_maxrss / unit)


def apart(function: Callable, *arguments: Any, python: str = sys.executable) -> Any:
    """Call a benchmark's function in a new process. Arguments and result travel as JSON."""
    module = Path(inspect.getfile(function)).stem
    script = (
        f"import json, sys; sys.path[:0] = sys.argv[2:]; import mmmetallo, {module};"
        f"print(json.dumps({module}.{function.__name__}(*json.loads(sys.argv[1]))))"
    )
    command = [python, "-W", "ignore", "-c", script, json.dumps(arguments), HERE, HERE.parent]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(work: str, ours: object, peer: object = "", ratio: str = "") -> None:
    print(f"| {work} | {ours} | {peer} | {ratio} |", flush=True)


def compare(work: str, ours: float, peer: float, name: str) -> None:
    row(work, duration(ours), f"{name}: {duration(peer)}", f"{peer / ours:.3g}")
