"""The handle on one training run."""

import threading
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from workbench import _display
from workbench._arguments import instance_of, one_or_many, real_number
from workbench._files import PathLike, write_text
from workbench._wording import counted
from workbench.callbacks import Callback
from workbench.errors import StateError, WaitTimeoutError
from workbench.training._events import Event
from workbench.training._learner import Brief, Evaluation, Learner
from workbench.training._loop import Loop
from workbench.training._steering import Ending


def as_callbacks(given: Callback | Iterable[Callback] | None) -> list[Callback]:
    """The `callbacks` argument as a list."""
    items = [] if given is None else one_or_many(given)
    return [
        instance_of("a callback", item, Callback, "wb.callbacks.EarlyStopping()") for item in items
    ]


class Run:
    """A model's training: its progress, its controls and its results.

    `wb.train` and `wb.Trainer` make runs. In a notebook, a run shows as a live board. The controls
    may be used from any thread or callback, return at once, and take effect within about 50 ms.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "species", epochs=5, background=True).wait()
    >>> run.state, len(run.history), sorted(run.metrics)
    ('finished', 5, ['accuracy', 'auc', 'log_loss'])
    """

    def __init__(self, learner: Learner, callbacks: list[Callback], brief: Brief) -> None:
        self._title = brief.title
        self._model = brief.model
        self._task = brief.task
        self._unlabeled_rows = brief.unlabeled_rows
        self._epochs = learner.epochs
        self._steps = learner.epochs * learner.steps_per_epoch
        self._metric_names = learner.metric_names
        self._loop = Loop(learner, callbacks, brief)
        for callback in callbacks:
            callback.check(self)

    def _launch(self, *, background: bool) -> "Run":
        if background:
            self._loop.start(self)
            return self
        self._loop.drive(self)
        return self.wait()

    @property
    def state(self) -> str:
        """One of "running", "paused", "finished", "stopped" and "failed"."""
        return self._loop.state

    @property
    def task(self) -> str | None:
        """Either "classification" or "regression"; None for a loss of your own."""
        return self._task

    @property
    def epoch(self) -> int:
        """Epochs completed."""
        return len(self._loop.rows)

    @property
    def epochs(self) -> int:
        """Epochs planned."""
        return self._epochs

    @property
    def step(self) -> int:
        """Steps completed."""
        return self._loop.step

    @property
    def steps(self) -> int:
        """Steps planned."""
        return self._steps

    @property
    def best_epoch(self) -> int | None:
        """The epoch that early stopping found best."""
        return self._loop.best_epoch

    @property
    def metric_names(self) -> list[str]:
        """What each epoch measures."""
        return list(self._metric_names)

    @property
    def latest(self) -> dict[str, float]:
        """The last row of the history."""
        return dict(self._loop.rows[-1]) if self._loop.rows else {}

    @property
    def history(self) -> pd.DataFrame:
        """A row per completed epoch.

        ``epoch`` counts from one, ``learning_rate`` is the one its last step used, and ``loss`` is
        the mean over its rows. The ``val_`` columns are measured on the validation rows at its end.
        """
        columns = ["epoch", "learning_rate", *self._metric_names]
        return pd.DataFrame(self._loop.rows[:], columns=columns, dtype=float).astype({"epoch": int})

    @property
    def notes(self) -> list[str]:
        """Sentences on what was decided or left out on the way."""
        return list(self._loop.notes)

    @property
    def unlabeled_rows(self) -> int:
        """How many rows were left out because they lacked a target."""
        return self._unlabeled_rows

    @property
    def model(self) -> Any:
        """What is being trained. Before the run ends, it has the weights of the moment."""
        self._settle()
        return self._model

    @property
    def metrics(self) -> dict[str, float]:
        """The final model's scores on held-out rows. Empty if nothing was held out."""
        return dict(self._evaluation().metrics)

    @property
    def baseline(self) -> dict[str, float]:
        """The same scores for always predicting the training rows' class shares or mean."""
        return dict(self._evaluation().baseline)

    @property
    def predictions(self) -> pd.DataFrame | None:
        """For `wb.train`, each held-out row's actual and predicted value, by row position."""
        predictions = self._evaluation().predictions
        return None if predictions is None else predictions.copy()

    def events(self) -> Iterator[Event]:
        """Every event from the start, and then each new one as it happens, until the run ends."""
        self._refuse_own_thread("follow its events")
        return self._loop.log.follow()

    def wait(self, timeout: float | None = None) -> "Run":
        """Block until the run ends, and raise its failure if it had one. Returns the run."""
        self._refuse_own_thread("wait for it")
        if timeout is None and self._loop.steering.paused:
            raise StateError("the run is paused, so it would never end; resume() or stop() it")
        if not self._loop.ended.wait(timeout):
            raise WaitTimeoutError(f"the run is still {self.state} after {timeout:g} seconds")
        if self._loop.error:
            raise self._loop.error
        return self

    def stop(self) -> None:
        """End the run now. The model and history are kept, and the held-out rows are scored."""
        self._loop.steering.end(Ending("stopped"))

    def finish(self, reason: str) -> None:
        """As `stop`, but the run counts as finished, and `reason` goes into its notes."""
        self._loop.steering.end(Ending("finished", reason))

    def pause(self) -> None:
        """Hold the run until `resume` or `stop`. Pausing does not change its result."""
        self._loop.steering.set_paused(True)

    def resume(self) -> None:
        """Go on after `pause`."""
        self._loop.steering.set_paused(False)

    def set_learning_rate(self, rate: float) -> None:
        """Use `rate` for the next step. It then follows the schedule, but never above `rate`."""
        if self._loop.ended.is_set():
            raise StateError(f"the run has {self.state}, so its learning rate cannot change")
        self._loop.steering.offer_learning_rate(real_number("rate", rate))

    def mark_best(self) -> None:
        """For callbacks: remember the present weights as those of the best epoch."""
        self._require_own_thread("mark_best")
        self._loop.mark_best()

    def restore_best(self) -> None:
        """For callbacks: go back to the weights that `mark_best` remembered, if it was called."""
        self._require_own_thread("restore_best")
        self._loop.restore_best()

    def to_html(self, path: PathLike, *, profile: Any = None) -> None:
        """Write the curves, scores and notes as one HTML file that needs no network or scripts.

        Parameters
        ----------
        path : path
        profile : Profile, optional
            A profile of the table, to include after them.
        """
        self._settle()
        write_text(path, _display.render("report", run=self, profile=profile))

    def _in_callback(self) -> bool:
        return threading.current_thread() is self._loop.thread and not self._loop.ended.is_set()

    def _refuse_own_thread(self, action: str) -> None:
        if self._in_callback():
            raise StateError(f"a run's own callback cannot {action}")

    def _require_own_thread(self, method: str) -> None:
        if not self._in_callback():
            raise StateError(f"{method}() can only be called from one of the run's callbacks")

    def _settle(self) -> None:
        """Lets `run.stop()` be followed at once by a question about the result."""
        if self._loop.steering.ending and not self._in_callback():
            self._loop.ended.wait()

    def _evaluation(self) -> Evaluation:
        self._settle()
        if not self._loop.ended.is_set():
            raise StateError(
                "scores come when the run ends: wait() for it or stop() it, "
                "or see its history for the validation so far"
            )
        return self.wait()._loop.evaluation

    def __repr__(self) -> str:
        if not self._loop.ended.is_set():
            return f"Run: {self._title}, in progress"
        return f"Run: {self._title}, {self.state} after {counted(self.epoch, 'epoch')}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return _display.notebook_form("board", self, **options)
