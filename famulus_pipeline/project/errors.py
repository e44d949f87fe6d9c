"""Every error that a user should read without a traceback.

FamulusError            a failure; exit 1
├── InputError          a wrong call, setting or file; exit 2
└── UnfinishedError     work is left, and the next call does only that; exit 1

A message is a line or two: the cause, then the remedy.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class FamulusError(Exception):
    """A failure with a known cause. Its message gives the cause, and then the remedy.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> try:
    ...     famulus.open_project("nowhere")
    ... except famulus.FamulusError as error:
    ...     print(error)
    There is no folder nowhere.
    """

    exit_code = 1


class InputError(FamulusError):
    """A wrong call, setting or file."""

    exit_code = 2


class UnfinishedError(FamulusError):
    """Requests failed or wait for an allowance. What was answered is kept."""


def first_fault(error: "ValidationError") -> str:
    """One line on the first thing that pydantic objects to, and where it stands."""
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"])
    cause = (
        "no such key"
        if fault["type"] == "extra_forbidden"
        else fault["msg"].removeprefix("Value error, ")
    )
    return f"{place}: {cause}" if place else cause
