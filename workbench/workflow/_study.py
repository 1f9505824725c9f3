"""Work that takes many fits: running it, stopping it, and showing it as it goes."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tqdm import tqdm

from workbench import _display
from workbench._files import PathLike, write_text
from workbench._native._progress import has_audience
from workbench._wording import quote
from workbench.callbacks import Callback, RunControls
from workbench.errors import WaitTimeoutError
from workbench.profiling import Finding
from workbench.training._background import in_background
from workbench.training._steering import Ending, Steering
from workbench.workflow._fits import Fit, RemoteFits, Scored, StoppedError, fit_and_score
from workbench.workflow._problem import Problem

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Line(NamedTuple):
    """One row of a study's chart."""

    label: str
    detail: str
    score: float = math.nan
    interval: tuple[float, float] | None = None
    tone: str = "plain"
    """"waiting", "running", "plain", "faded" or "chosen"."""
    remark: str = ""


class _Ticker(Callback):
    """Lets a study look up between the steps of each of its fits."""

    def __init__(self, study: "Study") -> None:
        self._study = study

    def on_progress(self, run: RunControls) -> None:
        self._study._show_progress()
        if self._study._steering.ending:
            run.stop()


class Study(ABC):
    """The controls and displays that cross-validation, tuning and split advice share."""

    _metric: str
    """The score that is drawn."""
    _planned: int
    """How many lines of work there are."""
    _line_name: str

    def __init__(self, verb: str, problem: Problem, seed: int) -> None:
        self._title = f"{verb} for {quote(problem.name)}"
        self._seed = seed
        self._metric = problem.target.main_score
        self._notes = list(problem.notes)
        self._findings: list[Finding] = []
        self._state = "running"
        self._steering = Steering()
        self._is_cut_short = False
        self._bar: Any = None
        self._remote: RemoteFits | None = None
        self._began = time.monotonic()
        self._seconds: float | None = None

    @abstractmethod
    def _work(self) -> None:
        """Do the fits, on the study's thread."""

    @abstractmethod
    def _done(self) -> int:
        """How many of the planned lines of work are complete."""

    @abstractmethod
    def _lines(self) -> list[Line]:
        """The chart as of now. Any thread may ask."""

    @abstractmethod
    def _verdict(self) -> str:
        """What the results so far come to, in a sentence or two."""

    @abstractmethod
    def _baseline(self) -> float:
        """What doing nothing scores."""

    def _launch(self, *, background: bool) -> Self:
        _display.announce(self)
        if background:
            in_background(self._drive, self._steering)
            return self
        with ExitStack() as shown:
            if has_audience():
                board = partial(_display.render, "study showing", self)
                shown.enter_context(board() if _display.in_notebook() else self._in_terminal())
            self._drive()
        return self.wait()

    @contextmanager
    def _in_terminal(self) -> Iterator[None]:
        layout = "{desc} |{bar}| {elapsed}"
        style: dict[str, Any] = {"bar_format": layout, "leave": False, "miniters": 0}
        with tqdm(desc=self._activity(), total=self._planned, **style) as self._bar:
            yield
        self._bar = None

    def _show_progress(self) -> None:
        if self._bar is not None:
            self._bar.set_description_str(self._activity(), refresh=False)
            self._bar.update(self._done() - self._bar.n)

    def _activity(self) -> str:
        number = min(self._done() + 1, self._planned)
        return f"{self._line_name.capitalize()} {number:,} of {self._planned:,}"

    def _elapsed(self) -> float:
        return time.monotonic() - self._began if self._seconds is None else self._seconds

    def _drive(self) -> None:
        try:
            self._work()
        except (StoppedError, KeyboardInterrupt):
            self._is_cut_short = True
        except BaseException as error:
            self._steering.error = error
        self._seconds = self._elapsed()
        outcome = "stopped" if self._is_cut_short else "finished"
        self._state = "failed" if self._steering.error else outcome
        self._steering.conclude()

    def _hooks(self) -> list[Callback]:
        return [_Ticker(self)]

    def _look_up(self) -> None:
        if self._steering.ending:
            raise StoppedError
        self._show_progress()

    @contextmanager
    def _on_workers(self, client: Any, problem: Problem) -> Iterator[None]:
        """Meanwhile, fits of `problem` go to the client's workers, if there is a client."""
        self._remote = None if client is None else RemoteFits(client, problem)
        try:
            yield
        finally:
            if self._remote:
                self._remote.close()
            self._remote = None

    def _score(self, problem: Problem, wanted: Iterable[tuple[Hashable, Fit]]) -> Scored:
        """The first of some fits. Workers can begin on the others, of which the likelier lead."""
        self._look_up()
        if self._remote:
            scored = self._remote.score(wanted, self._look_up)
        else:
            scored = fit_and_score(problem, next(iter(wanted))[1], self._hooks())
        self._notes += [note for note in scored.notes if note not in self._notes]
        return scored

    def _settled(self) -> Self:
        """Lets `stop()` be followed at once by a question about the result."""
        is_ending = self._steering.ending or self._is_cut_short or self._state != "running"
        return self.wait() if is_ending else self

    @property
    def state(self) -> str:
        """One of "running", "finished", "stopped" and "failed"."""
        return self._state

    @property
    def notes(self) -> list[str]:
        """Sentences on what was decided or left out on the way."""
        return list(self._notes)

    @property
    def findings(self) -> list[Finding]:
        """Leaks, and rows that are on both sides of a split."""
        return list(self._findings)

    def stop(self) -> None:
        """Give up the fit in progress, and keep the results so far.

        Examples
        --------
        >>> result = wb.cross_validate(wb.datasets.penguins(), "sex", folds=100, background=True)
        >>> result.stop()
        >>> len(result.wait().scores) < 100
        True
        """
        self._steering.end(Ending("stopped"))

    def wait(self, timeout: float | None = None) -> Self:
        """Block until it ends, and raise its failure if it had one. Returns itself."""
        if not self._steering.ended.wait(timeout):
            raise WaitTimeoutError(f"it is still running after {timeout:g} seconds")
        if self._steering.error:
            raise self._steering.error
        return self

    def plot(self) -> "Figure":
        """The scores and their intervals, as a matplotlib figure."""
        figure: Figure = _display.render("study figure", self._settled())
        return figure

    def to_html(self, path: PathLike) -> None:
        """Write the chart and the notes as one HTML file that needs no network or scripts."""
        write_text(path, _display.render("study report", self._settled()))

    def __repr__(self) -> str:
        if self._state == "running":
            return f"{self._title}, in progress"
        return str(_display.render("study text", self))

    def _ipython_display_(self) -> None:
        _display.render("study display", self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        page = _display.render("study report", self, embedded=True)
        return {"text/plain": repr(self), "text/html": page}
