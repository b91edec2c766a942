"""The magics. docs/notebooks.md describes them."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from IPython.core.displaypub import CapturingDisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data

from warpstep import command, outputs
from warpstep.exercises import read_exercise
from warpstep.line import Line, read_line
from warpstep.transcript import Transcript

_NOT_RUN = 2
_RUN_FAILURES = {
    1: "The program has an error, or did not exit with 0.",
    _NOT_RUN: "The program could not be compiled or run.",
    3: "The program was stopped before its end.",
}
_CHECK_FAILURES = {1: "The answer does not pass yet.", _NOT_RUN: "The answer could not be compiled or checked."}


class WarpstepError(Exception):
    """Marks a cell as failed. What went wrong has been printed by then."""


def _fail_unless_zero(status: int, messages: dict[int, str]) -> None:
    if status == 0:
        return
    error: BaseException = WarpstepError(messages.get(status, f"Warpstep ended with status {status}."))
    if status == command.INTERRUPTED:
        error = KeyboardInterrupt("The program was interrupted.")
    # IPython shows this in place of a traceback.
    vars(error)["_render_traceback_"] = lambda: [str(error)]
    raise error


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="warpstep-cell-") as folder:
        yield Path(folder)


def _write_cell(folder: Path, magic: str, cell: str) -> str:
    """Its lines keep the numbers that they have in the notebook, where the magic is the first."""
    file = folder / "cell.cu"
    file.write_text(f"// %%{magic}\n{cell}", "utf-8", errors="replace")
    return str(file)


def _run_printing(words: list[str], line: Line, folder: Path) -> tuple[int, int]:
    """Returns the exit status, and the bytes that the notebook has left for this run."""
    with closing(Transcript(folder)) as transcript:
        status = command.run(words, line, transcript.add)
    return status, outputs.RUN_SIZE - transcript.size


def _named_recording(line: Line) -> Path | None:
    """The one to show, or the one that --record is to write."""
    names = (option.removeprefix("--record=") for option in line.options)
    return next((Path(name) for name in names if name.endswith(".warpstep")), None)


class Magics:
    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._has_shown_viewer = False

    def show_viewer_once(self) -> None:
        """Waits for a later cell under %%capture, or while a kernel loads its extensions at start-up."""
        is_captured = isinstance(self._shell.display_pub, CapturingDisplayPublisher)
        if self._has_shown_viewer or is_captured or not getattr(self._shell, "parent_header", None):
            return
        self._shell.meta["warpstep_viewer"] = outputs.show_viewer_copy(self._shell.meta.get("warpstep_viewer"))
        self._has_shown_viewer = True

    def warpstep(self, text: str, cell: str | None = None) -> None:
        """Run a CUDA program, print its output and what was found, and show it in the viewer.

        %%warpstep [FILE...] [OPTION...] [-- ARGUMENT...] [< FILE | <<< TEXT] [> FILE]
        %warpstep TARGET... and the same

        The options are those of `warpstep run`, which `%warpstep --help` lists, and --no-viewer.
        """
        line = read_line(text)
        if line.options[:1] == ["run"]:
            del line.options[0]
        wants_viewer = not line.take_flag("--no-viewer")
        with _scratch_folder() as folder:
            words = ["run"] if cell is None else ["run", _write_cell(folder, "warpstep", cell), "-I."]
            recording = _named_recording(line)
            if wants_viewer and not recording:
                recording = folder / "cell.warpstep"
                words += ["--record", str(recording)]
            status, room = _run_printing(words, line, folder)
            if wants_viewer and recording and recording.is_file() and status != _NOT_RUN:
                self.show_viewer_once()
                outputs.show_recording(recording, "end", room)
        _fail_unless_zero(status, _RUN_FAILURES)

    def warpstep_lesson(self, text: str) -> None:
        """Open a lesson at its first step. With no lesson, list them.

        %warpstep_lesson [LESSON] [--program ID]
        """
        line = read_line(text)
        with _scratch_folder() as folder:
            if not line.options:
                return _fail_unless_zero(_run_printing(["lessons"], line, folder)[0], {})
            # A lesson's program may fail on purpose, and what it prints would give its questions away.
            printed: list[str] = []
            recording = folder / "lesson.warpstep"
            status = command.run(["run", "--record", str(recording)], line, lambda _, text: printed.append(text))
            if status == command.INTERRUPTED or not recording.exists():
                print("".join(printed), end="")
                return _fail_unless_zero(status, {_NOT_RUN: "The lesson could not be opened."})
            self.show_viewer_once()
            outputs.show_recording(recording, 0, outputs.RUN_SIZE)

    def warpstep_exercise(self, text: str) -> None:
        """Show a lesson's exercise, and put its starter into a new cell that checks it.

        %warpstep_exercise LESSON
        """
        line = read_line(text)
        if len(line.options) != 1:
            raise UsageError("name one lesson, as in `%warpstep_exercise reduction`.")
        exercise = read_exercise(line.options[0])
        publish_display_data({"text/html": exercise.as_html(), "text/plain": exercise.task})
        self._shell.set_next_input(f"%%warpstep_check {text.strip()}\n{exercise.starter}")

    def warpstep_check(self, text: str, cell: str | None = None) -> None:
        """Check the cell, or a file, as the answer to a lesson's exercise.

        %%warpstep_check LESSON
        %warpstep_check LESSON FILE
        """
        line = read_line(text)
        if not line.options:
            raise UsageError("name the lesson, as in `%%warpstep_check reduction`.")
        with _scratch_folder() as folder:
            if cell is not None:
                line.options.append(_write_cell(folder, "warpstep_check", cell))
            status, _ = _run_printing(["check"], line, folder)
        _fail_unless_zero(status, _CHECK_FAILURES)


def load(shell: InteractiveShell) -> None:
    assert shell.magics_manager
    magics = Magics(shell)
    register = shell.magics_manager.register_function
    register(magics.warpstep, "line_cell")
    register(magics.warpstep_check, "line_cell")
    register(magics.warpstep_lesson, "line")
    register(magics.warpstep_exercise, "line")
    magics.show_viewer_once()

    # Running the cell again clears its output, and IPython would not load the extension again to fill it.
    def allow_loading_again() -> None:
        assert shell.extension_manager
        shell.extension_manager.loaded.discard("warpstep")
        shell.events.unregister("pre_execute", allow_loading_again)

    shell.events.register("pre_execute", allow_loading_again)
