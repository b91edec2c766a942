"""Runs the program for a cell, and passes on what it prints as it comes."""

import codecs
import os
import selectors
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Literal

from IPython.core.error import UsageError

from warpstep import installation
from warpstep.line import Line

Stream = Literal["stdout", "stderr"]
Listener = Callable[[Stream, str], None]

INTERRUPTED = -signal.SIGINT


def _open_streams(redirections: dict[str, str], files: ExitStack) -> tuple[IO[bytes], IO[bytes] | int]:
    try:
        source: IO[bytes] = files.enter_context(Path(redirections.get("<", os.devnull)).open("rb"))  # noqa: SIM115
        if "<<<" in redirections:
            source = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            source.write(redirections["<<<"].encode() + b"\n")
            source.seek(0)
        if ">" in redirections:
            return source, files.enter_context(Path(redirections[">"]).open("wb"))
        return source, subprocess.PIPE
    except OSError as error:
        raise UsageError(f"cannot open {error.filename}: {error.strerror}.") from None


def _pass_on(pipes: selectors.BaseSelector, listener: Listener) -> None:
    """Until all are closed. The listener also gets empty text while nothing comes."""
    while pipes.get_map():
        ready = pipes.select(timeout=0.5)
        if not ready:
            listener("stdout", "")
        for pipe, _ in sorted(ready, key=lambda event: event[0].data[0] == "stderr"):
            stream, decoder = pipe.data
            chunk = os.read(pipe.fd, 1 << 20)
            listener(stream, decoder.decode(chunk, final=not chunk))
            if not chunk:
                pipes.unregister(pipe.fd)


def run(words: list[str], line: Line, listener: Listener) -> int:
    """Returns the exit status of `warpstep WORDS LINE`, or INTERRUPTED."""
    with ExitStack() as cleanup:
        source, sink = _open_streams(line.redirections, cleanup)
        # It stays in the kernel's process group, which Jupyter kills to restart the kernel.
        child = subprocess.Popen(
            [installation.PROGRAM, *words, *line.options, *line.arguments],
            stdin=source,
            stdout=sink,
            stderr=subprocess.PIPE,
            env=installation.environment(),
        )
        cleanup.enter_context(child)
        cleanup.callback(child.kill)  # All that Warpstep started ends with it.
        pipes = cleanup.enter_context(selectors.DefaultSelector())
        for stream, pipe in (("stdout", child.stdout), ("stderr", child.stderr)):
            if pipe:
                pipes.register(pipe, selectors.EVENT_READ, (stream, codecs.getincrementaldecoder("utf-8")("replace")))
        try:
            _pass_on(pipes, listener)
            return child.wait()
        except KeyboardInterrupt:
            # Warpstep stops the program, and prints and records what it knows. A second interrupt does not wait.
            child.send_signal(signal.SIGINT)
            with suppress(KeyboardInterrupt):
                _pass_on(pipes, listener)
            return INTERRUPTED
