"""A cycle-level simulator of machine-learning hardware.

Each command of the program `xsim` is a function of its name, and each flag a keyword:

    run = xsim.run("npu", "llm", set={"hbm.channels": 16}, fidelity="fast")
    run["total"]["time_s"]
    run.to_frame()

A config or a workload is a bundled name, a path or a dict. A workload may also be a pair of a
torch.nn.Module and its example inputs.
"""

from typing import TYPE_CHECKING

import xsim._commands as _commands
from xsim._commands import *  # noqa: F401, F403
from xsim._commands import __version__ as __version__  # noqa: F401
from xsim._errors import CheckFailed as CheckFailed
from xsim._errors import InputError as InputError
from xsim._errors import XsimWarning as XsimWarning
from xsim._result import Result as Result
from xsim._torch import TorchModel as TorchModel

# For `help`. A type checker cannot evaluate it, and would hide the commands.
if not TYPE_CHECKING:
    __all__ = ["CheckFailed", "InputError", "Result", "TorchModel", "XsimWarning"]
    __all__ += _commands.__all__
