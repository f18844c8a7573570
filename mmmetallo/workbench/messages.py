"""Errors in words for the page."""

import logging

from mmmetallo.errors import InputError, explain


def plain_message(error: Exception) -> str:
    if isinstance(error, InputError | OSError):
        return explain(error).removeprefix("error: ")
    if isinstance(error, MemoryError):
        return "There is too little memory for this. Close other programs, and try again."
    logging.getLogger(__name__).error("A request failed.", exc_info=error)
    return "Something went wrong in mmmetallo. Your work is saved. The terminal has the details."
