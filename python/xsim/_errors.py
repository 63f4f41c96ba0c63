"""What xsim raises, and warns with."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xsim._result import Result


class InputError(ValueError):
    """Bad input. The message gives the place and the cause, as the program prints them."""

    __module__ = "xsim"


class CheckFailed(Exception):
    """A check that was asked for has failed, such as a budget. `result` has the report."""

    __module__ = "xsim"
    result: "Result"


class XsimWarning(UserWarning):
    """What the program prints as a warning, such as a setting without effect."""

    __module__ = "xsim"
