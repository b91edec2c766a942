"""Warpstep steps through CUDA programs. In a notebook, start with `%load_ext warpstep`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: "InteractiveShell") -> None:
    from warpstep.magics import load  # The command needs no IPython.

    load(shell)
