"""What each function of xsim._commands does with its arguments."""

from xsim import _core
from xsim._arguments import Input, encoded, word
from xsim._errors import CheckFailed, InputError
from xsim._program import PROGRAM, decoded, reply_to
from xsim._result import Result
from xsim._torch import exported


def call(command: str, inputs: list[Input | None], options: dict[str, list[str]]) -> Result:
    while inputs and inputs[-1] is None:
        inputs.pop()
    if any(value is None for value in inputs):
        raise InputError(f"{command}: an input is None, but a later one is given")
    # This list keeps exported models until the command has read them.
    files = [exported(value) for value in inputs]
    flags = [(name, encoded(text)) for name, texts in options.items() for text in texts]
    words = [encoded(word(value)) for value in files]
    reply = reply_to(_core.Call.command(PROGRAM, command, words, flags))
    result = Result(reply)
    if reply.exit_code == _core.FAILED_CHECK:
        failure = CheckFailed(decoded(reply.error))
        failure.result = result
        raise failure
    return result
