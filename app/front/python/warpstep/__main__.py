"""The `warpstep` command, and `python -m warpstep`."""

import os
import signal
import sys

from warpstep import installation


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(installation.PROGRAM, [str(installation.PROGRAM), *sys.argv[1:]], installation.environment())
    except OSError as error:
        print(f"warpstep: cannot start {installation.PROGRAM}: {error.strerror}.", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
