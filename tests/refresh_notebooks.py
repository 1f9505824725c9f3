"""Run lessons, and store the outputs of their cells and solutions. `make notebooks` calls this."""

import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.course.lessons import EXERCISE, cells, exercises, read, solution_cell, text_of


def tidy(notebook):
    """Leave only the outputs that are worth storing."""
    for cell in cells(notebook, "code"):
        # A view's static form changes with every run and every edit of the stylesheet.
        cell.outputs = [out for out in cell.outputs if "workbench" not in out.get("metadata", {})]
        for output in cell.outputs:
            # Without its kernel, a stored widget would open as an error.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)


def write_answers(notebook, solutions):
    """Put what each solution printed under its code."""
    questions = [cell for cell in cells(notebook, "markdown") if EXERCISE.fullmatch(cell.source)]
    for cell, solution in zip(questions, solutions, strict=True):
        printed = re.sub(r" +\n", "\n", "".join(map(text_of, solution.outputs))).removesuffix("\n")
        if not printed:
            sys.exit(f"This solution prints nothing:\n{cell.source}")
        start, end = EXERCISE.fullmatch(cell.source).span("printed")
        cell.source = cell.source[:start] + printed + cell.source[end:]


def refresh(path):
    notebook = read(path)
    metadata, length = notebook.metadata.copy(), len(notebook.cells)
    notebook.cells += [solution_cell(exercise) for exercise in exercises(notebook)]
    NotebookClient(
        notebook,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata = metadata
    notebook.cells, solutions = notebook.cells[:length], notebook.cells[length:]
    write_answers(notebook, solutions)
    tidy(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
