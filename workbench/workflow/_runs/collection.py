"""`wb.Runs`."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from workbench import _display
from workbench._arguments import instance_of, one_or_many
from workbench._files import PathLike
from workbench._warnings import warn
from workbench._wording import counted, quote, suggestion
from workbench.errors import (
    InvalidTypeError,
    InvalidValueError,
    RunNotFoundError,
    StateError,
    WorkbenchError,
)
from workbench.training import Run
from workbench.workflow._cross_validate import CrossValidation
from workbench.workflow._runs import folder as files
from workbench.workflow._runs.comparison import Standing, cautions, standings
from workbench.workflow._runs.folder import Folder
from workbench.workflow._runs.outcome import Outcome

Subject = Run | CrossValidation


@dataclass(eq=False)
class _Entry:
    name: str
    subject: Subject | None
    """None if its file has the scores and curves alone."""
    final: Outcome | None = None
    file: Path | None = None

    def outcome(self) -> Outcome:
        return self.final or Outcome.of(self.subject)  # type: ignore[arg-type]


def _tabulate(rows: list[Standing], *, with_runs: bool) -> pd.DataFrame:
    figures: list[dict[str, Any]] = []
    for row in rows:
        outcome = row.outcome
        facts: dict[str, Any] = {"runs": len(row.names)} if with_runs else {}
        facts |= {"state": outcome.state, "rounds": outcome.rounds, "seconds": outcome.seconds}
        facts |= {"held_out": row.held_out or None}
        for name, (mean, std) in outcome.metrics.items():
            facts |= {name: mean} | ({f"{name}_std": std} if len(outcome.scores) > 1 else {})
        figures.append(facts)
    index = pd.Index([row.names[0] for row in rows], name="run", dtype=str)
    table = pd.DataFrame(figures, index)
    differences = pd.DataFrame([row.differences for row in rows], index)
    taken = {name: f"{name}_setting" for name in table.columns}
    return pd.concat([table, differences.rename(columns=taken)], axis="columns")


class Runs(_display.Viewed):
    """Runs and cross-validations by name, to compare and to keep. In a notebook it is a board.

    Parameters
    ----------
    folder : path, optional
        Where to keep them; see `keep_in`.
    runs : list or dict, optional
        Some to `add` at once. A dict gives their names.

    Examples
    --------
    >>> penguins, runs = wb.datasets.penguins(), wb.Runs()
    >>> for model in ("boosting", "forest"):
    ...     runs.add(wb.train(penguins, "species", model=model, epochs=20))
    'Boosting 1'
    'Forest 1'
    >>> runs.table[["held_out", "model"]]
               held_out     model
    run
    Boosting 1        A  Boosting
    Forest 1          A    Forest
    >>> runs.rename("Boosting 1", "Trees")
    >>> runs.differences["model"].tolist(), runs.summary["runs"].tolist(), runs.cautions
    (['Boosting', 'Forest'], [1, 1], [])
    >>> runs.history["run"].unique().tolist()
    ['Trees', 'Forest 1']
    >>> runs.keep_in("experiments")
    >>> runs.remove("Forest 1")
    >>> list(wb.Runs(runs.folder)), runs.problems
    (['Trees'], [])
    """

    _view_form = "runs board"

    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        runs: Iterable[Subject] | Mapping[str, Subject] = (),
    ) -> None:
        if isinstance(folder, Run | CrossValidation | list | tuple | dict):
            raise InvalidTypeError("the first argument is a folder; pass the runs as runs=[...]")
        self._lock = threading.RLock()
        self._entries: list[_Entry] = []
        self._folder: Folder | None = None
        self._problems: dict[object, str] = {}
        self._listeners: list[Callable[[], None]] = []
        if folder is not None:
            self.keep_in(folder)
        is_named = isinstance(runs, Mapping)
        for item in one_or_many(runs):
            self.add(runs[item] if is_named else item, item if is_named else None)  # type: ignore[index]

    def add(self, run: Subject, name: str | None = None) -> str:
        """Add a run or a cross-validation, which may still be going, and give its name.

        By default that is its model's, with a number. One that is here already keeps its name.
        """
        if not isinstance(run, Run | CrossValidation):
            raise InvalidTypeError(
                f"run must be a wb.Run or a result of wb.cross_validate, not {type(run).__name__}"
                + "; add its .run" * hasattr(type(run), "run")
            )
        with self._lock:
            if known := next((entry for entry in self._entries if entry.subject is run), None):
                return known.name
            chosen = self._numbered(Outcome.of(run).setup.model) if name is None else name
            entry = _Entry(self._unused(chosen), run)
            self._entries.append(entry)
            self._assign_file(entry)
        run._steering.at_end(partial(self._conclude, entry))
        self._announce()
        return entry.name

    def remove(self, name: str) -> None:
        """Forget a run, and delete its file from the folder. One that is still going goes on."""
        with self._lock:
            entry = self._find(name)
            if entry.file:
                files.delete(entry.file)
            self._entries.remove(entry)
            self._problems.pop(entry, None)
        self._announce()

    def rename(self, name: str, to: str) -> None:
        """Give a run another name, in the folder too."""
        with self._lock:
            entry = self._find(name)
            if to == name:
                return
            self._unused(to)
            if entry.file and entry.file.exists():
                # From the file, since a Trainer's model may have been trained further since.
                files.write(entry.file, to, files.read(entry.file)[1])
            entry.name = to
        self._announce()

    def keep_in(self, folder: PathLike) -> None:
        """Add the runs that are in a folder, and from now on write each run there as it ends.

        The folder is made if need be. Calling this again picks up what other kernels have written.
        A file that cannot be read is left alone, with a warning and a sentence in `problems`.
        """
        opened = Folder(folder)
        with self._lock:
            found, earlier = opened.files(), self._entries[:]
            self._folder = opened
            self._problems = {k: v for k, v in self._problems.items() if isinstance(k, _Entry)}
            # A run keeps its file's name from folder to folder, which tells a copy from a new run.
            known = {entry.file.name for entry in earlier if entry.file}
            for file in found:
                if file.name not in known:
                    self._load(file)
            for entry in earlier:
                source = entry.file
                self._assign_file(entry)
                if entry.final and (entry.file != source or entry.file not in found):
                    self._write(entry)
            unread = [self._problems[file] for file in found if file in self._problems]
        self._announce()
        for sentence in unread:
            warn(sentence)

    @property
    def folder(self) -> Path | None:
        """Where the runs are kept, if anywhere."""
        return self._folder.path if self._folder else None

    @property
    def table(self) -> pd.DataFrame:
        """A row per run: its state, length and scores, and then its `differences`.

        Runs with the same letter under ``held_out`` were scored on the same rows. For a
        cross-validation a score is the mean over the folds, with the standard deviation beside it.
        """
        return _tabulate(standings(self._outcomes()), with_runs=False)

    @property
    def summary(self) -> pd.DataFrame:
        """The `table`, with finished runs that differ only by seed pooled under the first name."""
        return _tabulate(standings(self._outcomes(), pool_seeds=True), with_runs=True)

    @property
    def differences(self) -> pd.DataFrame:
        """A column for whatever differs: model, target, columns, split, rows or a setting."""
        rows = standings(self._outcomes())
        index = pd.Index([row.names[0] for row in rows], name="run", dtype=str)
        return pd.DataFrame([row.differences for row in rows], index)

    @property
    def history(self) -> pd.DataFrame:
        """Every run's history in one long table, by ``run`` and ``fold``, with the ``seconds``."""
        return pd.DataFrame(
            {"run": name, "fold": fold if outcome.is_folds else None} | row
            for name, outcome in self._outcomes().items()
            for fold, history in enumerate(outcome.histories, start=1)
            for row in history
        )

    @property
    def cautions(self) -> list[str]:
        """Sentences on why the scores may not be comparable, such as different held-out rows."""
        return cautions(standings(self._outcomes()))

    @property
    def problems(self) -> list[str]:
        """Sentences on the files that could not be read, and the runs that could not be kept."""
        with self._lock:
            return list(self._problems.values())

    def __getitem__(self, name: str) -> Subject:
        subject = self._find(name).subject
        if subject is None:
            raise StateError(
                f"only the scores and curves of {quote(name)} were kept; see table and history"
            )
        return subject

    def __iter__(self) -> Iterator[str]:
        return iter([entry.name for entry in self._entries[:]])

    def __contains__(self, name: object) -> bool:
        return any(entry.name == name for entry in self._entries[:])

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return "\n".join([counted(len(self), "run"), *self.cautions, *self.problems])

    def _outcomes(self) -> dict[str, Outcome]:
        return {entry.name: entry.outcome() for entry in self._entries[:]}

    def _with_boards(self) -> set[str]:
        return {entry.name for entry in self._entries[:] if entry.subject is not None}

    def _find(self, name: str) -> _Entry:
        for entry in self._entries[:]:
            if entry.name == name:
                return entry
        raise RunNotFoundError(f"no run {quote(name)}; {suggestion(name, self)}")

    def _numbered(self, stem: str, first: int = 1) -> str:
        names = (f"{stem} {number}" for number in itertools.count(first))
        return next(name for name in names if name not in self)

    def _unused(self, name: str) -> str:
        if not instance_of("a run's name", name, str, '"deeper trees"').strip():
            raise InvalidValueError("a run's name cannot be blank")
        if name in self:
            raise InvalidValueError(f"there is a run {quote(name)} already; choose another name")
        return name

    def _assign_file(self, entry: _Entry) -> None:
        if self._folder:
            entry.file = self._folder.path / (entry.file.name if entry.file else Folder.new_name())

    def _load(self, file: Path) -> None:
        try:
            name, content = files.read(file)
        except WorkbenchError as error:
            self._problems[file] = f"A run was left out: {error}."
            return
        name = self._numbered(name, 2) if name in self else name
        if isinstance(content, Run):
            self._entries.append(_Entry(name, content, Outcome.of(content), file))
        else:
            self._entries.append(_Entry(name, None, content, file))

    def _write(self, entry: _Entry) -> None:
        """It may be on the run's own thread, so a failure is noted and not raised."""
        if entry.file is None or entry.final is None:
            return
        self._problems.pop(entry, None)
        forms = [(entry.subject, "The model of")] * isinstance(entry.subject, Run)
        for content, loss in [*forms, (entry.final, "The run")]:
            try:
                files.write(entry.file, entry.name, content)  # type: ignore[arg-type]
                return
            except WorkbenchError as error:
                self._problems[entry] = f"{loss} {quote(entry.name)} was not kept: {error}."

    def _conclude(self, entry: _Entry) -> None:
        with self._lock:
            if entry not in self._entries:
                return
            entry.final = entry.outcome()
            self._write(entry)
            problem = self._problems.get(entry)
        self._announce()
        if problem:
            warn(problem)

    def _announce(self) -> None:
        for listener in self._listeners[:]:
            listener()
