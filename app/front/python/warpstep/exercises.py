"""Reads an exercise's task and starter from its lesson."""

import html
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from IPython.core.error import UsageError

from warpstep import installation

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


@dataclass
class Exercise:
    task: str
    hints: list[str]
    starter: str

    def as_html(self) -> str:
        hints = (
            f"<details><summary>Hint {number}</summary>{_paragraphs(hint)}</details>"
            for number, hint in enumerate(self.hints, 1)
        )
        # The classes keep dollar signs from being typeset.
        return f'<div class="tex2jax_ignore mathjax_ignore">{_paragraphs(self.task)}{"".join(hints)}</div>'


def _paragraphs(prose: str) -> str:
    marked = re.sub(
        r"`([^`]*)`|\*\*(.*?)\*\*",
        lambda span: f"<b>{span[2]}</b>" if span[1] is None else f"<code>{span[1]}</code>",
        html.escape(prose),
    )
    return "".join(f"<p>{paragraph}</p>" for paragraph in marked.split("\n\n"))


def _read_text(file: Path) -> str:
    with file.open("rb") as stream:
        is_wide = stream.read(2) in (b"\xff\xfe", b"\xfe\xff")
    return file.read_text("utf-16" if is_wide else "utf-8-sig", errors="replace")


def read_exercise(lesson: str) -> Exercise:
    """`lesson` is a folder, or a shipped lesson's id."""
    files = (folder / lesson / "lesson.toml" for folder in (Path(), installation.LESSONS))
    file = next(filter(Path.is_file, files), None)
    if file is None:
        raise UsageError(f"there is no lesson called `{lesson}`. `%warpstep_lesson` lists the lessons.")
    try:
        table = tomllib.loads(_read_text(file)).get("exercise")
        if table is None:
            raise UsageError(f"the lesson {lesson} has no exercise.")
        return Exercise(table["task"], table.get("hints", []), _read_text(file.parent / table["starter"]))
    except (OSError, KeyError, tomllib.TOMLDecodeError):
        raise UsageError(f"the lesson is faulty. `warpstep lessons --check {lesson}` says how.") from None
