"""The training studio."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal
from weakref import WeakKeyDictionary

import traitlets

from workbench._arguments import one_of
from workbench._files import PathLike
from workbench.errors import InvalidValueError, StateError
from workbench.frames import Column, Frame
from workbench.plots import markup
from workbench.training import Run
from workbench.widgets._explorer import Explorer
from workbench.widgets._runs import RunsBoard
from workbench.widgets._studio import downloads
from workbench.widgets._studio.diagnostics import DiagnosticsBoard
from workbench.widgets._studio.exhibit import Exhibit, FoldsExhibit
from workbench.widgets._studio.form import Form
from workbench.widgets._studio.form_scene import form_scene
from workbench.widgets._studio.page import Page
from workbench.widgets._studio.plan import Plan
from workbench.widgets._studio.samples import SAMPLES, Opened, uploaded
from workbench.widgets._studio.source import Source
from workbench.widgets._transfers import Download, Upload
from workbench.widgets._view import REFRESH_SECONDS, Handlers, built
from workbench.workflow import CrossValidation, Runs


class Studio(Page):
    """A form for training, with the board, diagnostics and code of each run. See `wb.studio`.

    Attributes
    ----------
    run : Run or None
        The one that is shown, unless that is a cross-validation. It can be observed.
    runs : Runs
        All of them, by name.

    Examples
    --------
    >>> studio = wb.studio(wb.datasets.penguins(), target="sex")
    >>> studio.explorer.filter("species", values=["Gentoo"])
    >>> studio.diagnostics is None
    True
    >>> studio.train().wait().state, len(studio.runs)
    ('finished', 1)
    >>> studio.close()
    """

    _esm = built("studio.js")

    run = traitlets.Instance(Run, allow_none=True, read_only=True)

    def __init__(
        self, table: Any = None, *, target: str | None = None, folder: PathLike | None = None
    ) -> None:
        if table is None and target is not None:
            raise InvalidValueError("a target needs a table; pass that too, or choose both in view")
        self.runs = Runs(folder)
        source = None if table is None else self._source_of(table, target)
        self._can_open = table is None
        self._form: Form | None = None
        self._exhibit: Exhibit | FoldsExhibit | None = None
        self._subject: Run | CrossValidation | None = None
        self._shown_name = ""
        self._positions: WeakKeyDictionary[Run, Column] = WeakKeyDictionary()
        self._codes: WeakKeyDictionary[CrossValidation, str] = WeakKeyDictionary()
        self._turn = ("Open", 0)
        self._runs_board = RunsBoard(self.runs)
        self._runs_board.observe(self._on_run_opened, "opened")
        self._runs_board.observe(self._changed, "_scene")
        super().__init__()
        with self._lock:
            if source:
                self._use(source)
            self._refresh()

    @staticmethod
    def _source_of(table: Any, target: str | None) -> Source:
        if not isinstance(table, Explorer):
            return Source(Explorer(table, target=target), is_own=True)
        table._require_rows_in_memory()
        source = Source(table, is_own=False)
        if target is not None:
            (source.target,) = source.table.select([target]).columns
        return source

    @property
    def explorer(self) -> Explorer | None:
        """The one whose selection is trained on. None until a table is opened."""
        return self._form.source.explorer if self._form else None

    @property
    def diagnostics(self) -> DiagnosticsBoard | None:
        """Those of `run`, a moment after it has ended."""
        return self._exhibit.diagnostics if self._exhibit else None

    def train(self) -> Run:
        """Do what the Train button does, and give the run once it has started in the background."""
        self._shown(self._train)()
        self._jobs.wait("train")
        if (run := self._started) is None:
            raise StateError("the run was cancelled before it started")
        return run

    def _draw(self) -> dict[str, Any]:
        form, jobs = self._form, self._jobs.scene()
        scene = form and form_scene(form)
        selection = form.source.summary() if form else ""
        self._drawn = scene, selection
        parts = {"samples": markup("studio.html", "samples", SAMPLES, jobs)}
        if form:
            parts["setup"] = markup("studio.html", "setup", scene, jobs)
            parts["footer"] = markup("studio.html", "footer", selection, jobs)
        return {
            **parts,
            "refusal": jobs["errors"].get("train", ""),
            "canOpen": self._can_open,
            "explorer": form.source.explorer.model_id if form and form.source.is_own else None,
            "runs": self._runs_board.model_id,
            "run": self._exhibit and self._exhibit.scene() | {"name": self._shown_name},
            "turn": self._turn,
        }

    def _still(self) -> str:
        exhibit = self._exhibit
        views = [
            exhibit and exhibit.board,
            self.diagnostics,
            len(self.runs) > 1 and self._runs_board,
        ]
        stills = [view._still() for view in views if view and view.comm]
        return markup("studio.html", "still", *self._drawn, stills, exhibit and exhibit.code)

    def _handlers(self) -> Handlers:
        return {**super()._handlers(), "download": self._download}

    def _actions(self) -> Handlers:
        opening: Handlers = {"open_sample": self._open_sample, "open_file": self._open_file}
        return {
            "train": self._train,
            "cross_validate": self._cross_validate,
            **(self._form.actions() if self._form else {}),
            **(opening if self._can_open else {}),
        }

    def _before_action(self) -> None:
        self._jobs.excuse("train")

    def _changed(self, _: object = None) -> None:
        """The static form holds those of the run's views, and an explorer's may hold this one."""
        super()._changed()
        if self._form and not self._form.source.is_own:
            self._form.source.explorer._changed()

    def _go_to(self, tab: str) -> None:
        """The number tells the browser that this is a new wish, even for the same tab."""
        self._turn = tab, self._turn[1] + 1

    def _open_sample(self, name: str) -> None:
        self._open(SAMPLES[one_of("sample", name, SAMPLES)].open)

    def _open_file(self, file: Upload) -> None:
        opened = uploaded(file)
        self._open(lambda: opened)

    def _open(self, load: Callable[[], Opened]) -> None:
        def work(_: object) -> Source:
            table, code, target = load()
            return Source(Explorer(table, target=target), is_own=True, loading=code)

        self._jobs.start("open", "Opening the table", work, self._use, Source.close)

    def _use(self, source: Source) -> None:
        """Earlier runs stay, but their rows are no longer the explorer's."""
        self._let_go()
        self._form = Form(source, self._jobs)
        source.explorer.observe(self._on_explored, ["code", "target"])
        self._go_to("Set up")

    def _let_go(self) -> None:
        self._positions.clear()
        self._show(None)
        if self._form:
            self._form.source.explorer.unobserve(self._on_explored, ["code", "target"])
            self._form.source.close()
            self._form.forget()
        self._form = None

    def _on_explored(self, change: Any) -> None:
        with self._lock:
            if form := self._form:
                has_new_columns = form.source.follow()
                if change.name == "target" and change.new not in (None, form.choices.target):
                    form.choose_target(change.new)
                elif has_new_columns:
                    form.look_again()
                # A job's end redraws, so the form waits until the brush is at rest.
                self._jobs.start("rest", "Following", lambda _: time.sleep(REFRESH_SECONDS))

    def _planner(self) -> Callable[[], Plan]:
        if self._form is None:
            raise StateError("open a table first")
        return self._form.planner()

    def _train(self) -> None:
        planner = self._planner()
        self._started: Run | None = None

        def prepare(_: object) -> tuple[Run, Column]:
            plan = planner()
            return plan.run(), plan.selection.positions

        def launch(prepared: tuple[Run, Column]) -> None:
            run, self._positions[prepared[0]] = prepared
            self._started = run._launch(background=True)
            self._runs_board.opened = self.runs.add(run)

        self._jobs.start("train", "Preparing the columns", prepare, launch)

    def _cross_validate(self) -> None:
        planner = self._planner()

        def keep(begun: tuple[CrossValidation, str]) -> None:
            folds, self._codes[begun[0]] = begun
            self._runs_board.opened = self.runs.add(folds)

        self._jobs.start(
            "train",
            "Making the folds",
            lambda _: planner().cross_validation(),
            keep,
            lambda unwanted: unwanted[0].stop(),
        )

    def _on_run_opened(self, change: Any) -> None:
        with self._lock:
            subject = None if change.new is None else self.runs[change.new]
            self._shown_name = change.new or ""
            if subject is not self._subject:
                self._show(subject)
                if self._exhibit:
                    self._go_to("Training")
            self._refresh()

    def _show(self, subject: Run | CrossValidation | None) -> None:
        if self._exhibit:
            self._exhibit.close()
        self._subject, self._exhibit = subject, None
        if isinstance(subject, Run):
            positions = self._positions.get(subject)
            link = None if positions is None else partial(self._open_rows, positions)
            self._exhibit = Exhibit(subject, self._jobs, link, self._changed)
        elif subject is not None:
            self._exhibit = FoldsExhibit(subject, self._codes.get(subject, ""), self._changed)
        self.set_trait("run", subject if isinstance(subject, Run) else None)

    def _open_rows(self, positions: Column, rows: Frame, label: str) -> None:
        assert self._form is not None
        self._form.source.open(positions, rows, label)
        if self._form.source.is_own:
            self._go_to("Rows")
        self._refresh()

    def _download(
        self, name: str, what: Literal["model", "predictions", "code", "report"]
    ) -> Download:
        if (run := self.run) is None or name != self._shown_name:
            raise StateError("that run is no longer shown")
        if what == "predictions":
            return downloads.predictions_file(name, run, self._positions.get(run))
        files = {
            "model": downloads.model_file,
            "code": downloads.code_file,
            "report": downloads.report_file,
        }
        return files[what](name, run)

    def _release(self) -> None:
        super()._release()
        self._let_go()
        self._runs_board.close()

    def __repr__(self) -> str:
        return "Training studio"


def studio(
    table: Any = None, *, target: str | None = None, folder: PathLike | None = None
) -> Studio:
    """Train models from a form in a notebook, and follow their mistakes back to the rows.

    Suspected leaks start unticked. Each run trains on the rows that are selected in the explorer,
    and its code repeats both the selection and the training. The result is an ipywidget.

    Parameters
    ----------
    table : optional
        A Frame, anything that `wb.Frame` takes, or an explorer to work with. Without one, the
        studio offers the samples and an upload.
    target : str, optional
        The column to predict, to begin with.
    folder : path, optional
        Where to keep the runs. Those that are already there are shown beside the new ones.

    Examples
    --------
    >>> studio = wb.studio(wb.datasets.penguins(), target="sex")
    >>> studio.explorer.filter("species", values=["Adelie"])
    >>> len(studio.train().wait().predictions)
    29
    """
    return Studio(table, target=target, folder=folder)
