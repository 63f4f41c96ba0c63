"""Waits for the program that the package holds."""

import logging
import os
import select
import warnings

from xsim import _core
from xsim._errors import InputError, XsimWarning

PROGRAM = os.fsencode(os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "xsim"))


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def reply_to(call: _core.Call) -> _core.Reply:
    """Waits in Python, so that other threads run and signals are handled."""
    try:
        messages = select.poll()
        messages.register(call, select.POLLIN)
        while messages.poll() and (event := call.receive()):
            kind, text = event
            if kind == _core.WARNING:
                # The user's line is above this function, `call` and the command's function.
                warnings.warn(decoded(text), XsimWarning, stacklevel=4)
            else:
                logging.getLogger("xsim").info("%s", decoded(text))
    finally:
        call.cancel()
    reply = call.reply
    if reply.exit_code == _core.BAD_INPUT:
        raise InputError(decoded(reply.error))
    if reply.exit_code == _core.INTERNAL_ERROR:
        raise RuntimeError(decoded(reply.error))
    return reply
