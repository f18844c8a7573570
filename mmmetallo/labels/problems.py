"""What is wrong with a labelled folder: a file, a cause and a fix."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mmmetallo.errors import InputError


@dataclass(frozen=True)
class Problem:
    file: Path
    message: str
    fix: str
    fatal: bool = False  # labels could not be read, or would be read wrongly

    def __str__(self) -> str:
        return f"{self.file}: {self.message}. {self.fix}"


class LabelError(InputError):
    """A problem that ends the reading of a file."""

    def __init__(self, file: Path, message: str, fix: str) -> None:
        super().__init__(file, message, fix)  # all three, so that it pickles out of a worker
        self.problem = Problem(file, message, fix, fatal=True)

    def __str__(self) -> str:
        return str(self.problem)


@contextmanager
def noting(problems: list[Problem], file: Path) -> Iterator[None]:
    """Add an input error in the block to `problems` and carry on, so that one run lists all."""
    try:
        yield
    except LabelError as error:
        problems.append(error.problem)
    except InputError as error:  # from the image decoder, as "file: cause. Fix."
        cause, _, fix = str(error).removeprefix(f"{file}: ").rpartition(". ")
        problems.append(Problem(file, cause, fix, fatal=True))
