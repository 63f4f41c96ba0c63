"""The command `xsim`, which becomes the program that the package holds."""

import os
import signal
import sys

from xsim._program import PROGRAM


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, ["xsim", *sys.argv[1:]])


if __name__ == "__main__":
    main()
