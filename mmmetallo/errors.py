"""The error that the commands show as a message instead of a traceback."""


class InputError(ValueError):
    """Something the user can put right. The message names the file, the cause and the fix."""
