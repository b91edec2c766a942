"""The first line of a magic, which is read as a shell would read it, but is never given to one."""

import os
import re
import shlex
from dataclasses import dataclass, field

from IPython.core.error import UsageError

_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\S)+""")
_REDIRECTION = re.compile(r"<<<|<|>")


@dataclass
class Line:
    options: list[str] = field(default_factory=list)
    """For Warpstep: those before `--`."""
    arguments: list[str] = field(default_factory=list)
    """For the program, with the `--`."""
    redirections: dict[str, str] = field(default_factory=dict)
    """The word after each of `<`, `<<<` and `>`."""

    def take_flag(self, name: str) -> bool:
        """Removes an option that only the magic knows, and returns whether it was there."""
        was_there = name in self.options
        self.options = [option for option in self.options if option != name]
        return was_there


def _unquoted(word: str) -> str:
    try:
        text = "".join(shlex.split(word))
    except ValueError as error:
        raise UsageError(f"cannot read {word}: {str(error).lower()}.") from None
    return os.path.expanduser(text) if word.startswith("~") else text  # noqa: PTH111 (Path would drop a final slash.)


def read_line(text: str) -> Line:
    line = Line()
    words = iter(_WORD.findall(text))
    for word in words:
        if word.startswith("#"):
            break
        if sign := _REDIRECTION.match(word):
            target = word[sign.end() :] or next(words, "")
            if not target or _REDIRECTION.match(target):
                raise UsageError("a cell takes `< FILE` or `<<< TEXT` for its input, and `> FILE` for its output.")
            line.redirections[sign.group()] = _unquoted(target)
        elif line.arguments or word == "--":
            line.arguments.append(_unquoted(word))
        else:
            line.options.append(_unquoted(word))
    return line
