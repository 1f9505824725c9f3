"""The handle on one training run."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd

from workbench import _display
from workbench._arguments import instance_of, one_or_many, real_number, whole_number
from workbench._files import PathLike, resolve, write_text
from workbench._warnings import warn
from workbench._wording import counted, listing
from workbench.callbacks import Callback
from workbench.callbacks._controls import Entry
from workbench.errors import StateError, WaitTimeoutError
from workbench.storing import storable
from workbench.training import _checkpoints
from workbench.training._audience import board_if_slow
from workbench.training._background import in_background
from workbench.training._events import Event
from workbench.training._interrupts import on_main_thread
from workbench.training._interventions import Intervention
from workbench.training._learner import Brief, Evaluation, Learner
from workbench.training._loop import Loop
from workbench.training._record import Record
from workbench.training._run_view import RunView
from workbench.training._steering import Ending, Request, Steering


def _warn_of_unknown_hooks(callback: Callback) -> None:
    """One that is misspelt, or named as in another library, would silently never run."""
    hooks = [name for name in vars(Callback) if name.startswith("on_")]
    for name in dir(callback):
        if name.startswith("on_") and name not in hooks and callable(getattr(callback, name)):
            warn(f"no run calls {type(callback).__name__}.{name}; the hooks are {listing(hooks)}")


def as_callbacks(given: Callback | Iterable[Callback] | None) -> list[Callback]:
    """The `callbacks` argument as a list."""
    items = [] if given is None else one_or_many(given)
    for item in items:
        instance_of("a callback", item, Callback, "wb.callbacks.EarlyStopping()")
        if item.every_steps is not None:
            whole_number("a callback's every_steps", item.every_steps)
        _warn_of_unknown_hooks(item)
    # One that is listed twice is still one, with one state.
    return list({id(item): item for item in items}.values())


@storable("training.Run")
class Run(RunView, _display.Viewed):
    """A model's training: its progress, its controls and its results.

    `wb.train` and `wb.Trainer` make runs. In a notebook, a run shows as a live board. The controls
    may be used from any thread or callback, return at once, and take effect within about 50 ms.
    Once it has ended, `wb.save` can keep it.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "species", epochs=5, background=True).wait()
    >>> run.state, len(run.history), sorted(run.metrics)
    ('finished', 5, ['accuracy', 'auc', 'log_loss'])
    >>> run.task, run.round_name, run.epoch, run.epochs, run.step, run.steps, run.best_epoch
    ('classification', 'round', 5, 5, 5, 5, 5)
    >>> run.metric_names
    ['loss', 'val_loss', 'val_auc', 'val_accuracy']
    >>> run.latest["epoch"], sorted(run.progress), run.seconds > 0
    (5, ['learning_rate', 'loss'], True)
    >>> run.baseline["auc"] < run.intervals["auc"].low
    True
    >>> len(run.predictions), run.unlabeled_rows, run.findings
    (69, 0, [])
    >>> run.notes[0]
    'Predicting "species" is a classification into 3 classes; task= overrides that.'
    >>> run.model.classes_.tolist(), run.diagnose().task
    (['Adelie', 'Chinstrap', 'Gentoo'], 'classification')
    >>> "epochs=5" in run.code
    True
    >>> [event.kind for event in run.events()][-1]
    'end'
    >>> run.to_html("run.html")
    """

    # Whether the main thread is training it or waiting for it, and so cannot hear the board.
    _holds_kernel = False

    def __init__(
        self,
        learner: Learner,
        callbacks: list[Callback],
        brief: Brief,
        resume_from: PathLike | None = None,
    ) -> None:
        loop = Loop(learner, callbacks, brief)
        self._loop: Loop | None = loop
        self._record, self._steering = loop.record, loop.steering
        self._model, self._task = brief.model, brief.task
        self._unlabeled_rows = brief.unlabeled_rows
        self._code: Callable[[Sequence[Intervention]], str] | None = brief.code
        for callback in callbacks:
            callback.check(self)
        if resume_from is not None:
            _checkpoints.resume(loop, resume_from)

    def _launch(self, *, background: bool, shown: bool = False) -> "Run":
        """If `shown`, a slow run that blocks a notebook's cell puts its board there."""
        # The fits inside a study have no title.
        if self._record.title:
            _display.announce(self)
        if background:
            in_background(self._drive, self._steering)
            return self
        with self._holding_kernel(), board_if_slow(self) as look_up:
            if shown:
                self._live_loop().look_up = look_up
            self._drive()
        return self.wait()

    @contextmanager
    def _holding_kernel(self) -> Iterator[None]:
        is_main = on_main_thread()
        self._holds_kernel |= is_main
        try:
            yield
        finally:
            self._holds_kernel &= not is_main

    def _drive(self) -> None:
        try:
            self._live_loop().drive(self)
        finally:
            # Letting go of the loop frees the training rows and the plans.
            self._loop = None
            self._steering.conclude()

    @property
    def task(self) -> str | None:
        """Either "classification" or "regression"; None for a loss of your own."""
        return self._task

    @property
    def code(self) -> str:
        """Python that repeats the run, with the way it has been steered."""
        if self._code is None:
            raise StateError("this run was not made by a call that can be written out")
        return self._code(self.interventions)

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
    def intervals(self) -> dict[str, tuple[float, float]]:
        """For `wb.train`, the 95% interval of each score."""
        return dict(self._evaluation().intervals)

    @property
    def baseline(self) -> dict[str, float]:
        """The same scores for always predicting the training rows' class shares or mean."""
        return dict(self._evaluation().baseline)

    @property
    def predictions(self) -> pd.DataFrame | None:
        """For `wb.train`, each held-out row's actual and predicted value, by row position."""
        predictions = self._evaluation().predictions
        return None if predictions is None else predictions.copy()

    def diagnose(self) -> Any:
        """For `wb.train`, the curves, mistakes and weak slices on the held-out rows."""
        return _display.render("diagnosis", self)

    def events(self) -> Iterator[Event]:
        """Every event from the start, and then each new one as it happens, until the run ends."""
        self._refuse_own_thread("follow its events")
        return self._record.log.follow()

    def wait(self, timeout: float | None = None) -> "Run":
        """Block until the run ends, and raise its failure if it had one. Returns the run."""
        self._refuse_own_thread("wait for it")
        if timeout is not None:
            timeout = None if timeout == math.inf else real_number("timeout", timeout)
        if timeout is None and self._steering.paused:
            raise StateError("the run is paused, so it would never end; resume() or stop() it")
        with self._holding_kernel():
            has_ended = self._steering.ended.wait(timeout)
        if not has_ended:
            raise WaitTimeoutError(f"the run is still {self.state} after {timeout:g} seconds")
        if self._steering.error:
            raise self._steering.error
        return self

    def stop(self, reason: str = "") -> None:
        """End the run now. The model and history are kept, and the held-out rows are scored."""
        self._steering.end(Ending("stopped", reason, is_intervention=True))

    def finish(self, reason: str) -> None:
        """As `stop`, and recorded as one, but the run counts as finished.

        Examples
        --------
        >>> class Enough(wb.callbacks.Callback):
        ...     def on_epoch_end(self, run):
        ...         run.finish("one epoch will do")
        >>> run = wb.Trainer(wb.nn.Linear(1, 2), callbacks=[Enough()]).fit([[0.0], [1.0]], [0, 1])
        >>> run.state, run.epoch
        ('finished', 1)
        """
        self._steering.end(Ending("finished", reason, is_intervention=True))

    def pause(self) -> None:
        """Hold the run until `resume` or `stop`. The other controls work meanwhile.

        Examples
        --------
        >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=10**6).start([[0.0], [1.0]], [0, 1])
        >>> run.pause()
        >>> run.set_learning_rate(0.01)
        >>> run.resume()
        >>> run.stop()
        >>> run.wait().state, run.interventions[-1].kind
        ('stopped', 'stop')
        """
        self._steering.set_paused(True)

    def resume(self) -> None:
        """Go on after `pause`."""
        self._steering.set_paused(False)

    def set_learning_rate(self, rate: float) -> None:
        """Use `rate` for the next step. It then follows the schedule, but never above `rate`."""
        self._require_learning_rate()
        self._ask(Request("set_learning_rate", real_number("rate", rate)), "change its rate")

    def add_epochs(self, count: int) -> None:
        """Plan `count` more epochs. The schedule stretches over the new length.

        Examples
        --------
        >>> class Again(wb.callbacks.Callback):
        ...     def on_epoch_end(self, run):
        ...         if run.epoch == 2:
        ...             run.rewind()
        ...             run.add_epochs(3)
        >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=3, callbacks=[Again()])
        >>> trainer.fit([[0.0], [1.0]], [0, 1]).epoch
        6
        """
        request = Request("add_epochs", whole_number("count", count, most=10**12))
        self._ask(request, "go on; resume it from a checkpoint with more epochs")

    def rewind(self) -> None:
        """Go on from the best epoch's weights and optimizer state. The history is kept."""
        if self.best_epoch is None and not self._steering.ending:
            raise StateError(f"there is no best {self.round_name} to rewind to yet")
        self._ask(Request("rewind"), "rewind")

    def mark_best(self) -> None:
        """For callbacks: count the present weights as the best. The run then leaves that to you.

        Examples
        --------
        >>> class KeepSecond(wb.callbacks.Callback):
        ...     def on_epoch_end(self, run):
        ...         if run.epoch == 2:
        ...             run.mark_best()
        ...             run.save_checkpoint("second.checkpoint")
        ...
        ...     def on_train_end(self, run):
        ...         run.restore_best()
        >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=3, callbacks=[KeepSecond()])
        >>> trainer.fit([[0.0], [1.0]], [0, 1]).best_epoch
        2
        """
        self._loop_for_callback("mark_best").best.mark()

    def restore_best(self) -> None:
        """For callbacks: go back to the best epoch's weights at once, if there is one."""
        self._loop_for_callback("restore_best").restore_best()

    def save_checkpoint(self, path: PathLike) -> None:
        """For callbacks: write a checkpoint before the next step, once all hooks have run."""
        self._loop_for_callback("save_checkpoint").due_checkpoints.append(resolve(path))

    def to_html(self, path: PathLike, *, profile: Any = None) -> None:
        """Write a report as one HTML file that needs no network or scripts.

        It has the findings, scores, curves, split, diagnostics, notes, code and settings.

        Parameters
        ----------
        path : path
        profile : Profile, optional
            A profile of the table, to include after them.
        """
        self._settle()
        write_text(path, _display.render("report", run=self, profile=profile))

    def _finish_by_rule(self, reason: str) -> None:
        self._steering.end(Ending("finished", reason))

    def _unmeasured(self, metric: str) -> int:
        return self._live_loop().unmeasured.get(metric, 0)

    def _memory(self, callback: object) -> dict[str, Any]:
        return self._live_loop().memories.setdefault(id(callback), {})

    def _replay(self, entries: Sequence[Entry]) -> None:
        if any(kind == "set_learning_rate" for _, kind, _ in entries):
            self._require_learning_rate()
        self._steering.follow(Intervention(*entry) for entry in entries)

    def _require_learning_rate(self) -> None:
        if "learning_rate" not in self._record.columns:
            raise StateError(f"{self._record.title} has no learning rate to change")

    def _ask(self, request: Request, action: str) -> None:
        if not self._steering.ask(request):
            self._settle()
            raise StateError(f"the run has {self.state}, so it cannot {action}")

    def _refuse_own_thread(self, action: str) -> None:
        if self._steering.is_own_thread():
            raise StateError(f"a run's own callback cannot {action}")

    def _live_loop(self) -> Loop:
        assert self._loop is not None
        return self._loop

    def _loop_for_callback(self, method: str) -> Loop:
        if not self._steering.is_own_thread():
            raise StateError(f"{method}() can only be called from one of the run's callbacks")
        return self._live_loop()

    def _evaluation(self) -> Evaluation:
        self._settle()
        if not self._steering.ended.is_set():
            raise StateError(
                "scores come when the run ends: wait() for it or stop() it, "
                "or see its history for the validation so far"
            )
        return self.wait()._record.evaluation

    def _to_state(self) -> dict[str, Any]:
        self._settle()
        if self._record.is_live:
            raise StateError(
                f"cannot save a run that is {self.state}; wait() for it or stop() it, "
                "or give it a wb.callbacks.Checkpoint"
            )
        code = None
        with suppress(StateError):
            code = self.code
        facts = {"task": self._task, "unlabeled_rows": self._unlabeled_rows, "code": code}
        return {"record": self._record, "model": self._model, **facts}

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> "Run":
        run = object.__new__(cls)
        run._record = record = instance_of("its record", state["record"], Record, "a Record")
        if record.is_live or [event.kind for event in record.log.so_far()[-1:]] != ["end"]:
            raise ValueError("it has not ended")
        run._loop, run._model, run._task = None, state["model"], state["task"]
        run._unlabeled_rows, code = state["unlabeled_rows"], state["code"]
        run._code = None if code is None else lambda _: code
        run._steering = Steering()
        run._steering.end(Ending(record.state))
        if record.failure:
            run._steering.error = StateError(f"the run had failed with {record.failure}")
        run._steering.conclude()
        return run

    def __repr__(self) -> str:
        record = self._record
        if record.is_live:
            status = "in progress"
        else:
            status = f"{self.state} after {counted(self.epoch, self.round_name)}"
        return "\n".join([f"Run: {record.title}, {status}", *map(str, record.findings)])
