"""What both dashboards are: a row of steps, two of which choose a table and check its reading."""

import itertools
import tempfile
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from workbench._arguments import one_of
from workbench.errors import StateError
from workbench.frames import Frame, read
from workbench.plots import markup
from workbench.widgets._dashboard.folder import TABLE_SUFFIXES, Folder
from workbench.widgets._dashboard.options import TYPES, options_for
from workbench.widgets._dashboard.reading import File, Reading
from workbench.widgets._studio.jobs import in_words
from workbench.widgets._studio.page import Page
from workbench.widgets._transfers import Transfers, Upload
from workbench.widgets._view import Handlers, View, built


class Journey(Page):
    """A subclass names its steps, and draws each with the macro of that name in its template."""

    _esm = built("dashboard.js")
    _css = built("views.css") + built("page.css")

    _template: ClassVar[str]
    _steps: ClassVar[dict[str, str]]
    """Their labels, in order."""

    def __init__(self, folder: Path) -> None:
        self._folder = Folder(folder)
        self._step = next(iter(self._steps))
        self._reading: Reading | None = None
        # The corrections asked for so far, which a slow read has yet to catch up with.
        self._wanted: Reading | None = None
        self._sought = ""
        self._uploads = tempfile.TemporaryDirectory(prefix="workbench-")
        self._upload_numbers = itertools.count()
        super().__init__()

    def _can_reach(self, step: str) -> bool:
        raise NotImplementedError

    def _arrive(self, step: str) -> None:
        """Get ready to show a step."""

    def _step_scene(self) -> dict[str, Any]:
        """What the present step's macro draws."""
        raise NotImplementedError

    def _inner_views(self) -> dict[str, View | None]:
        """By a name that stays, the views that the present step has under its own markup."""
        return {}

    def _reader(self) -> Callable[..., Frame]:
        return read

    def _draw(self) -> dict[str, Any]:
        steps = [
            {"name": name, "label": label, "isOpen": self._can_reach(name)}
            for name, label in self._steps.items()
        ]
        jobs, scene = self._jobs.scene(), self._step_scene()
        return {
            "step": self._step,
            "header": markup(self._template, "header", steps, self._step),
            "body": markup(self._template, self._step, scene, jobs),
            "footer": markup(self._template, "footer", self._step, scene, jobs),
            "views": {name: view.model_id for name, view in self._inner_views().items() if view},
        }

    def _picker_scene(self, suffixes: Collection[str]) -> dict[str, Any]:
        return {"folder": self._folder.scene(suffixes), "limit": Transfers.most_megabytes}

    def _check_scene(self) -> dict[str, Any]:
        assert self._reading is not None
        wanted = self._wanted or self._reading
        return replace(self._reading, answers=wanted.answers, types=wanted.types).scene(
            self._sought
        )

    @property
    def _frame(self) -> Frame | None:
        """The table as it was read, unless that failed or is being done again."""
        return self._reading.frame if self._reading and self._wanted is None else None

    def _actions(self) -> Handlers:
        return {
            "go": self._go,
            "enter": self._folder.enter,
            "search_files": self._folder.search,
            "choose_table": self._choose_table,
            "upload_table": self._upload_table,
            "answer": self._answer_question,
            "retype": self._retype,
            "forget_corrections": lambda: self._correct({}, {}),
            "search_columns": self._search_columns,
        }

    def _go(self, step: str) -> None:
        if not self._can_reach(one_of("step", step, self._steps)):
            raise StateError("finish the steps before that one first")
        self._arrive(step)
        self._step = step

    def _cancel(self, job: str) -> None:
        super()._cancel(job)
        if job == "read":
            self._wanted = None

    def _keep(self, upload: Upload) -> File:
        """Only the upload in use and the newest are kept, which bounds a visitor's disk."""
        in_use = self._reading and self._reading.file and self._reading.file.path
        for earlier in Path(self._uploads.name).iterdir():
            if earlier != in_use:
                earlier.unlink()
        path = Path(self._uploads.name) / f"{next(self._upload_numbers)}-{upload.path.name}"
        return File(upload.name, upload.path.rename(path))

    def _upload_table(self, file: Upload) -> None:
        self._open(self._keep(file))

    def _choose_table(self, name: str) -> None:
        self._open(File(name, self._folder.file(name, TABLE_SUFFIXES)))

    def _open(self, file: File) -> None:
        self._sought = ""
        self._read(Reading(file.name, file))

    def _read(self, wanted: Reading, make: Callable[[], Reading] | None = None) -> None:
        """Work out `wanted`, from its file unless there is another way to `make` it."""
        reader = self._reader()

        def work(_: object) -> Reading:
            try:
                return make() if make else wanted.attempt(reader)
            except Exception as error:
                return replace(wanted, frame=None, problem=f"{in_words(error)}.")

        self._wanted = wanted
        self._jobs.start("read", "Reading the file", work, self._show_reading)

    def _show_reading(self, reading: Reading) -> None:
        self._reading, self._wanted, self._step = reading, None, "check"

    def _correctable(self) -> Reading:
        reading = self._wanted or self._reading
        if reading is None or reading.file is None:
            raise StateError("choose a file first")
        return reading

    def _correct(self, answers: dict[str, str], types: dict[str, str]) -> None:
        """Empty ones go back to being worked out."""
        answers, types = ({k: v for k, v in given.items() if v} for given in (answers, types))
        wanted = replace(self._correctable(), answers=answers, types=types)
        wanted.options()
        self._read(wanted)

    def _answer_question(self, name: str, value: str) -> None:
        reading = self._correctable()
        one_of("option", name, options_for(reading.name))
        # These decide what the columns are called, so types that go by name cannot outlast them.
        renames = name in ("sheet", "delimiter", "header", "skip_rows", "encoding")
        answer = value if name == "sheet" else value.strip()
        self._correct(reading.answers | {name: answer}, {} if renames else reading.types)

    def _retype(self, name: str, value: str) -> None:
        reading = self._correctable()
        self._correct(reading.answers, reading.types | {name: one_of("type", value, ["", *TYPES])})

    def _search_columns(self, value: str) -> None:
        self._sought = value

    def _release(self) -> None:
        super()._release()
        self._uploads.cleanup()
