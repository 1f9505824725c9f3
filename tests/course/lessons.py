"""The course's notebooks, and the parts that each is made of."""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
TOUR = ROOT / "notebooks" / "tour.ipynb"
LESSONS = [TOUR, *sorted(set(TOUR.parent.glob("*.ipynb")) - {TOUR})]
SYLLABUS = ROOT / "docs" / "course.md"

every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

# Markdown inside <details> is rendered only after a blank line.
EXERCISE = re.compile(
    r"\*\*Exercise (?P<number>\d+)\.\*\* .+?\n\n"
    r"<details>\s*<summary>Solution</summary>\n\n"
    r"```python\n(?P<code>.+?)\n```\s+"
    r"```text\n(?P<printed>.+?)\n```\s+"
    r"\S.*\n\n?</details>\s*",
    re.DOTALL,
)


@dataclass(frozen=True)
class Exercise:
    number: int
    code: str
    printed: str


def read(path):
    return nbformat.read(path, as_version=4)


def cells(notebook, kind):
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def exercises(notebook):
    found = []
    for cell in cells(notebook, "markdown"):
        if "**Exercise" in cell.source or "<details" in cell.source:
            parts = EXERCISE.fullmatch(cell.source)
            assert parts, f"not in the form that docs/course.md gives:\n{cell.source}"
            found.append(Exercise(int(parts["number"]), parts["code"], parts["printed"]))
    return found


def solution_cell(exercise):
    """A cell that runs the solution and keeps only what it prints, as the lesson does."""
    return nbformat.v4.new_code_cell(f"%%capture --no-stdout --no-stderr\n{exercise.code}")


def text_of(output):
    return output.get("text") or output.get("data", {}).get("text/plain", "")
