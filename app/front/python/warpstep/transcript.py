"""What a run prints, shown as it comes and kept to a size that suits a notebook."""

import bisect
import json
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from IPython.display import DisplayHandle

from warpstep.command import Stream

# Sizes are bytes of the notebook's file.
_START_SIZE: dict[Stream, int] = {"stdout": 30_000, "stderr": 18_000}
_END_SIZE: dict[Stream, int] = {"stdout": 3_000, "stderr": 8_000}
_REPORTS_SIZE = 8_000
_OUTPUT_OVERHEAD = 150
_LINE_OVERHEAD = 16

# The kernel sends what was printed within this time as one output.
_BATCH_SECONDS = 0.2

# Warpstep's findings share standard error with the program, which may bury them.
_REPORT_LINE = re.compile(r"^(?:\S+: (?:error|warning|note): | *\d+ \| |  (?:fix|cause): ).*\n", re.MULTILINE)


def stored_size(text: str) -> int:
    """At least the bytes that `text` takes in a notebook's file, which has a string for each line."""
    return len(json.dumps(text)) + _LINE_OVERHEAD * len(text.splitlines())


def _start_within(text: str, size: int) -> str:
    """In whole lines, unless the first is too long."""
    if stored_size(text) <= size:
        return text
    count = bisect.bisect(range(1, len(text)), size, key=lambda length: stored_size(text[:length]))
    return text[: text.rfind("\n", 0, count) + 1 or count]


def _line_start_near(text: str, at: int) -> int:
    return text.find("\n", at, at + 200) + 1 or at


def _excess(text: str, size: int) -> int:
    """How many characters to drop from the start, so that the rest is within `size`."""
    count = bisect.bisect(range(1, len(text) + 1), size, key=lambda length: stored_size(text[-length:]))
    return 0 if count == len(text) else _line_start_near(text, len(text) - count)


@dataclass
class _Overflow:
    """What a stream printed after its start had filled up."""

    stream: Stream
    display: DisplayHandle
    end: str = ""
    reports: str = ""
    dropped_lines: int = 0
    has_dropped: bool = False

    def add(self, text: str) -> None:
        self.end += text
        excess = len(self.end) - _END_SIZE[self.stream]
        if excess > 0:
            self._drop(_line_start_near(self.end, excess))

    def _drop(self, count: int) -> None:
        dropped, self.end = self.end[:count], self.end[count:]
        self.dropped_lines += dropped.count("\n")
        self.has_dropped |= bool(dropped)
        if self.stream == "stderr" and len(self.reports) < _REPORTS_SIZE:
            self.reports += "".join(_REPORT_LINE.findall(dropped))

    def show_latest(self) -> None:
        latest = "".join(self.end[-2000:].splitlines(keepends=True)[-5:])
        self.display.update({"text/plain": f"[...]\n{latest}"}, raw=True)

    def finish(self) -> int:
        """Shows the end, and returns its size."""
        self._drop(_excess(self.end, _END_SIZE[self.stream]))
        what = f"{self.dropped_lines:,} lines are" if self.dropped_lines > 1 else "Some output is"
        remedy = " To keep all, add `> output.txt` to the cell's first line." if self.stream == "stdout" else ""
        note = f"[{what} left out here, so that the notebook stays small.{remedy}]\n" if self.has_dropped else ""
        text = note + _start_within(self.reports, _REPORTS_SIZE) + self.end
        self.display.update({"text/plain": text}, raw=True)
        return stored_size(text) + _OUTPUT_OVERHEAD


class Transcript:
    """Prints the start of each stream at once. After that it shows the latest lines, and the end when it is closed."""

    def __init__(self, cell_folder: Path) -> None:
        self._cell_folder = cell_folder
        self._sizes: dict[Stream, int] = {"stdout": 0, "stderr": 0}
        self._overflows: dict[Stream, _Overflow] = {}
        self._stream: Stream = "stdout"
        self._batch_ends = 0.0
        self._next_update = 0.0

    @property
    def size(self) -> int:
        """What has been printed adds at most this to the notebook."""
        return sum(self._sizes.values())

    def add(self, stream: Stream, text: str) -> None:
        text = text.replace(f"{self._cell_folder}/", "").replace(str(self._cell_folder), "the cell")
        if text and stream not in self._overflows:
            start = _start_within(text, _START_SIZE[stream] - self._sizes[stream])
            self._print(stream, start)
            text = text[len(start) :]
            if text:
                self._overflows[stream] = _Overflow(stream, DisplayHandle())
                self._overflows[stream].display.display({"text/plain": "[...]"}, raw=True)
        if text:
            self._overflows[stream].add(text)
        if time.monotonic() >= self._next_update:
            self._next_update = time.monotonic() + 2 * _BATCH_SECONDS
            for overflow in self._overflows.values():
                overflow.show_latest()

    def close(self) -> None:
        getattr(sys, self._stream).flush()
        for stream, overflow in self._overflows.items():
            self._sizes[stream] += overflow.finish()

    def _print(self, stream: Stream, text: str) -> None:
        if stream != self._stream or time.monotonic() >= self._batch_ends:
            getattr(sys, self._stream).flush()
            self._stream = stream
            self._batch_ends = time.monotonic() + _BATCH_SECONDS
            self._sizes[stream] += _OUTPUT_OVERHEAD
        self._sizes[stream] += stored_size(text)
        getattr(sys, stream).write(text)
