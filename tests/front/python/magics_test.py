"""The magics, under a real kernel."""

import shutil
import time
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from front.python.notebooks import LOAD, VIEWER, errors, execute, new_notebook, pages, printed, run_cell
from support.command import ROOT


def test_a_cell_takes_files_flags_arguments_and_input(kernel_environment, tmp_path):
    (tmp_path / "scale.h").write_text("int scale(int);\n")
    (tmp_path / "my scale.cpp").write_text("int scale(int x) { return x * FACTOR; }\n")
    (tmp_path / "in.txt").write_text("4\n")
    body = r"""
#include <cstdio>
#include "scale.h"
int main(int argc, char** argv) {
  int x = 0;
  if (scanf("%d", &x) != 1) return 5;
  printf("%d {x} $x \xff", scale(x));
  for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
}"""
    start = "%%warpstep 'my scale.cpp' -DFACTOR={factor}"
    notebook = new_notebook(
        f"{LOAD}\nfactor = 3",
        f"{start} -- '<b>' '; touch x' --record < in.txt{body}",
        f"{start} --no-viewer <<< 7 > out.txt{body}",
        f"{start} --record kept.warpstep{body}",
        "%warpstep kept.warpstep",
        f"{start} < missing.txt{body}",
        "%%warpstep\nint main() {\n  return y;\n}",
    )
    _, given, redirected, starved, replayed, missing, broken = execute(notebook, kernel_environment, tmp_path)
    assert "12 {x} $x \ufffd[<b>][; touch x][--record]" in printed(given)
    assert (errors(given), len(pages(given))) == ([], 1)
    assert (tmp_path / "out.txt").read_bytes().startswith(b"21 ")
    assert not pages(redirected)
    for failed in (starved, replayed):
        assert errors(failed) == ["The program has an error, or did not exit with 0."]
        assert "kept.warpstep" in pages(failed)[0]
    assert "cannot open missing.txt" in printed(missing)
    assert printed(broken).startswith('cell.cu:3: error: identifier "y" is undefined')
    assert (errors(broken), pages(broken)) == (["The program could not be compiled or run."], [])


def test_twenty_runs_stay_small_whatever_they_do(kernel_environment, tmp_path):
    # Recordings on both sides of what is saved, and output on both sides of what is kept.
    runs = ["64", "65 20000", "262144", "262144 3000", *(f"{n * 1024} {n * 20}" for n in range(1, 17))]
    notebook = new_notebook(LOAD, *map(run_cell, runs))
    empty = len(nbformat.writes(notebook).encode())
    _, small, flood, large, *_ = cells = execute(notebook, kernel_environment, tmp_path)
    assert len(nbformat.writes(notebook).encode()) - empty - VIEWER.stat().st_size < 2_000_000
    for cell in cells[1:]:
        assert len(pages(cell)) == 1
        assert len(nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode()) < 92_000
    assert '"data": null' in pages(large)[0]
    assert '"data": null' not in pages(small)[0]
    for kept in ("out 0\n", "late 19999\n", "done 65", "cell.cu:6: error:", "lines are left out here"):
        assert kept in printed(flood)


@pytest.mark.parametrize(
    ("sources", "holder"),
    [([f"%%capture\n{LOAD}", run_cell("64"), run_cell("64")], 1), ([LOAD, run_cell("64"), LOAD], 2)],
    ids=["captured", "loaded again"],
)
def test_a_notebook_holds_one_copy_of_the_viewer(sources, holder, kernel_environment, tmp_path):
    cells = execute(new_notebook(*sources), kernel_environment, tmp_path)
    assert [index for index, cell in enumerate(cells) if "keepViewer({" in "".join(pages(cell))] == [holder]


def test_lessons_and_exercises(kernel_environment, tmp_path):
    notebook = new_notebook(
        LOAD,
        "%warpstep_lesson",
        "%warpstep_lesson device-struct",
        "%warpstep_lesson no-such-lesson",
        "%warpstep_exercise reduction",
        "%%warpstep_check first-kernel\n" + (ROOT / "lessons/first-kernel/solution.cu").read_text(),
    )
    _, listed, lesson, unknown, exercise, solved = execute(notebook, kernel_environment, tmp_path)
    assert "first-kernel" in printed(listed)
    assert (printed(lesson), errors(lesson)) == ("", []), "its program crashes on purpose"
    assert '"step": 0' in pages(lesson)[0]
    assert "there is no file or lesson called `no-such-lesson`" in printed(unknown)
    assert errors(unknown)
    assert "Write the kernel <code>cheapest</code>" in pages(exercise)[0]
    assert (printed(solved).splitlines()[-1], errors(solved)) == ("Passed.", [])


def test_an_interrupt_stops_the_program_and_what_it_started(kernel_environment, tmp_path):
    cell = r"""%%warpstep
#include <csignal>
#include <cstdio>
#include <unistd.h>
int main() {
  signal(SIGINT, SIG_IGN);
  int child = fork();
  if (child == 0) setsid();
  if (child != 0) printf("pids %d %d\n", getpid(), child);
  for (;;) sleep(1);
}"""
    manager, client = start_new_kernel(env=kernel_environment, cwd=str(tmp_path))
    pids = []

    def interrupt_once_it_prints(message):
        if "pids" in (text := message["content"].get("text", "")):
            pids.extend(text.partition("pids")[2].split()[:2])
            manager.interrupt_kernel()

    def is_running(pid):
        try:
            return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return False

    try:
        client.execute_interactive(LOAD, timeout=60)
        reply = client.execute_interactive(cell, timeout=120, output_hook=interrupt_once_it_prints)["content"]
        assert (reply["ename"], reply["traceback"]) == ("KeyboardInterrupt", ["The program was interrupted."])
        assert len(pids) == 2
        deadline = time.monotonic() + 30
        while any(map(is_running, pids)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_teachers_notebook_fails_with_the_starter_and_passes_with_the_solution(
    warpstep, kernel_environment, tmp_path
):
    lesson = tmp_path / "my course/it's mine"
    warpstep("new", lesson)
    settings = lesson / "lesson.toml"
    settings.write_text(settings.read_text().replace("Finish the kernel", "For $1 or $2, finish <b>the kernel"))
    warpstep("site", tmp_path / "site", lesson.parent)
    solution = (lesson / "solution.cu").read_text()
    shutil.rmtree(lesson.parent)

    notebook = nbformat.read(tmp_path / "site/notebooks/it's mine.ipynb", 4)
    nbformat.validate(notebook)
    assert "or <span>&#36;</span>2, finish &lt;b&gt;the kernel" in notebook.cells[0].source
    starter = next(cell for cell in notebook.cells if cell.source.startswith("%%warpstep_check"))
    notebook.cells.append(nbformat.v4.new_code_cell(f"{starter.source.splitlines()[0]}\n{solution}"))
    *_, solved = execute(notebook, kernel_environment, tmp_path)
    assert errors(starter) == ["The answer does not pass yet."]
    assert (printed(solved).splitlines()[-1], errors(solved)) == ("Passed.", [])
