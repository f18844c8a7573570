"""The errors that the commands show as a message instead of a traceback."""

import errno
import sys
from collections.abc import Callable

_MAKE_ROOM = "Free some space or choose another disk, and run the command again."
_GET_ACCESS = "Check its permissions, close any program that has it open, or choose another place."
_NOT_A_FOLDER = "A file stands where a folder is needed. Choose another place."
_FIXES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _MAKE_ROOM),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _GET_ACCESS),
    **dict.fromkeys((errno.ENOTDIR, errno.EEXIST), _NOT_A_FOLDER),
}


class InputError(ValueError):
    """Something the user can put right. The message names the file, the cause and the fix."""


def explain(error: InputError | OSError) -> str:
    """The line to show. The system's errors get the form of ours."""
    if isinstance(error, InputError) or not (error.errno and error.strerror):
        return f"error: {error}"
    where = f"{error.filename}: " if error.filename else ""
    return f"error: {where}{error.strerror}. {_FIXES.get(error.errno, '')}".rstrip()


def run_tool(tool: Callable[[], object]) -> None:
    try:
        tool()
    except (InputError, OSError) as error:
        sys.exit(explain(error))
