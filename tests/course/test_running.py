"""Each lesson run once under nbval, in an empty folder, with its solutions pasted in at the end."""

import os
import subprocess
import sys

import nbformat
import pytest

from tests.course.lessons import LESSONS, ROOT, cells, exercises, read, solution_cell

# The Makefile's PINNED, under which the outputs were stored.
PINNED = {"WORKBENCH_ISA": "baseline", "WORKBENCH_PROGRESS": "0"}


def with_solutions(notebook):
    """Add a cell for each solution, whose stored output is what the lesson says that it prints."""
    for exercise in exercises(notebook):
        cell = solution_cell(exercise)
        cell.outputs = [nbformat.v4.new_output("stream", text=f"{exercise.printed}\n")]
        # nbval compares nothing in a cell that has no count.
        cell.execution_count = len(notebook.cells)
        notebook.cells.append(cell)
    return notebook


def nbval(notebook, folder):
    """With `folder` as both the kernel's working folder and the one for temporary files."""
    path = folder / "lesson.ipynb"
    nbformat.write(notebook, path)
    # The project's conftest.py, which has nbval compare text alone, is not above `folder`.
    command = [sys.executable, "-m", "pytest", "-p", "conftest", "-p", "no:cacheprovider"]
    command += ["--nbval", "--nbval-current-env", "--nbval-kernel-startup-timeout=300"]
    command += [f"--nbval-sanitize-with={ROOT / 'tests' / 'course' / 'sanitize.cfg'}"]
    command += [f"--rootdir={folder}", "--color=no", path]
    environment = os.environ | PINNED | {"TMPDIR": str(folder)}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    path.unlink()
    return result


def as_case(path):
    """A lesson that downloads a model belongs to `make test-models`."""
    marks = [pytest.mark.models] if "wb.text." in path.read_text() else []
    return pytest.param(path, id=path.stem, marks=marks)


@pytest.mark.parametrize("path", [*map(as_case, LESSONS)])
def test_a_lesson_and_its_solutions_print_what_is_stored(path, tmp_path):
    notebook = with_solutions(read(path))
    result = nbval(notebook, tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f" {len(cells(notebook, 'code'))} passed" in result.stdout
    assert list(tmp_path.iterdir()) == []
