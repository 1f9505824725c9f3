"""One attempt at reading a table, with what a person needs in order to check and correct it."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from workbench._wording import counted, figure, literal, percent, quote
from workbench.errors import WorkbenchError, WorkbenchWarning
from workbench.frames import Frame
from workbench.frames._preview import cells
from workbench.widgets._dashboard.options import OPTIONS, TYPES, options_for, plainly, value_of

_ROWS = 8
_MOST_COLUMNS = 60
_CELL_WIDTH = 40

# Catching warnings swaps a handler for the whole process, so two reads must not overlap.
_catching = threading.Lock()


@dataclass(frozen=True)
class File:
    """One that was uploaded or chosen."""

    name: str
    """As the visitor knows it."""
    path: Path

    def explain(self, error: Exception) -> str:
        """Why it cannot be used, with no word of where the server keeps it."""
        return plainly(str(error).replace(quote(str(self.path)), quote(self.name)))


def _sheets(file: File) -> list[str]:
    try:
        with file.path.open("rb") as stream:
            return list(CalamineWorkbook.from_filelike(stream).sheet_names)
    except (CalamineError, OSError):
        return []


def excerpt(frame: Frame, sought: str = "", *, rounded: int = 0) -> dict[str, Any]:
    """The first rows of the columns whose names hold `sought`.

    The first `rounded` columns are a prediction and its probabilities, and are shown as such.
    """
    names = [name for name in frame if sought.casefold() in name.casefold()]
    shown = names[:_MOST_COLUMNS]
    columns = [cells(frame[name], 0, _ROWS, width=_CELL_WIDTH) for name in shown]
    for place, name in enumerate(shown[:rounded]):
        if frame[name].type == "float":
            spell = percent if place else figure
            columns[place] = [spell(value) for value in frame.head(_ROWS)[name]]
    return {
        "columns": [{"name": name, "type": frame[name].type} for name in shown],
        "rows": list(zip(*columns, strict=True)),
        "beyond": len(names) - len(shown),
    }


@dataclass(frozen=True)
class Reading:
    """It has either a `frame` or a `problem`. A sample has no `file`, and nothing to correct."""

    name: str
    file: File | None = None
    answers: dict[str, str] = field(default_factory=dict)
    """By option, as they were chosen or typed."""
    types: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    frame: Frame | None = None
    doubts: list[str] = field(default_factory=list)
    problem: str = ""
    code: str = ""
    """Leaves the table in `frame`."""
    target: str | None = None

    def options(self) -> dict[str, Any]:
        """For `wb.read`. An answer that makes no sense raises."""
        given = {name: value_of(name, text, self.sheets) for name, text in self.answers.items()}
        return given | ({"types": self.types} if self.types else {})

    def attempt(self, read: Callable[..., Frame]) -> "Reading":
        """The outcome of reading the file with the present answers."""
        assert self.file is not None
        options = self.options()
        try:
            with _catching, warnings.catch_warnings(record=True, action="always") as caught:
                frame = read(self.file.path, **options)
        except WorkbenchError as error:
            return replace(self, frame=None, doubts=[], problem=self.file.explain(error))
        sheets = self.sheets or (_sheets(self.file) if "sheet" in options_for(self.name) else [])
        if 0 in frame.shape:
            problem = f"{quote(self.name)} has no rows of data."
            return replace(self, frame=None, doubts=[], problem=problem, sheets=sheets)
        doubts = [
            plainly(str(each.message)) for each in caught if each.category is WorkbenchWarning
        ]
        arguments = [literal(self.name), *(f"{name}={value!r}" for name, value in options.items())]
        return replace(
            self,
            frame=frame,
            doubts=list(dict.fromkeys(doubts)),
            problem="",
            sheets=sheets,
            code=f"frame = wb.read({', '.join(arguments)})",
        )

    def _question(self, name: str) -> dict[str, Any]:
        label, choices, hint = OPTIONS[name]
        return {
            "name": name,
            "label": label,
            "hint": hint,
            "choices": self.sheets if name == "sheet" else choices and list(choices),
            "answer": self.answers.get(name, ""),
        }

    def scene(self, sought: str) -> dict[str, Any]:
        """For `templates/dashboard.html`."""
        scene = {
            "name": self.name,
            "problem": self.problem,
            "doubts": self.doubts,
            "questions": [self._question(name) for name in options_for(self.name) if self.file],
            "types": TYPES,
            "retyped": self.types,
            "isCorrected": bool(self.answers or self.types),
            "sought": sought,
            "table": None,
        }
        if (frame := self.frame) is None:
            return scene
        return scene | {
            "size": f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}",
            "notes": [plainly(note) for note in frame.notes],
            "table": excerpt(frame, sought),
        }
