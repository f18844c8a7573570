"""The analysis of the whole folder, run behind the page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import Thread

from mmmetallo.analysis.run import Outcome, Progress
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field
from mmmetallo.workbench.messages import plain_message


@dataclass
class Reporting:
    """The progress of one analysis. Every attribute is sent to the page."""

    is_running: bool = False
    is_stopped: bool = False
    done: int = 0
    total: int = 0
    current: str = ""
    problem: str = ""
    doubted: list[str] = field(default_factory=list)  # the fields left out as unfamiliar

    def start(self, analyse: Callable[[Progress], Outcome]) -> None:
        self.is_running = True
        Thread(target=self._run, args=[analyse], daemon=True).start()

    def _run(self, analyse: Callable[[Progress], Outcome]) -> None:
        try:
            outcome = analyse(self._count)
            if not outcome.is_written:
                self.problem = "{image}: {reason}".format(**outcome.summary["failed"][0])
            fields = outcome.summary["fields"]
            self.doubted = [f["image"] for f in fields if f["unfamiliar"] and not f["in_means"]]
        except Exception as error:
            self.problem = plain_message(error)
        finally:
            self.is_running = False

    def _count(self, fields: list[Field]) -> Iterator[Field]:
        self.total = len(fields)
        for each in fields:
            if self.is_stopped:
                raise InputError("Stopped. The finished fields are kept for the next time.")
            self.current = each.name
            yield each
            self.done += 1
