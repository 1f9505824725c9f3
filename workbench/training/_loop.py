"""The training loop: epochs, hooks and endings, on whichever thread runs it."""

import atexit
import contextvars
import math
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from workbench._warnings import warn
from workbench._wording import counted
from workbench.callbacks import Callback, RunControls
from workbench.training._events import Event, EventLog
from workbench.training._learner import Brief, Evaluation, Learner
from workbench.training._steering import Ending, Steering

# How long C trains before Python looks up, and so how long Stop and Ctrl-C can take.
STRETCH_SECONDS = 0.05

_background: "weakref.WeakSet[Loop]" = weakref.WeakSet()


@atexit.register
def _stop_background_runs() -> None:
    """Leaving them inside C while the interpreter frees their buffers would not end well."""
    for loop in list(_background):
        loop.steering.end(Ending("stopped"))
        loop.ended.wait(timeout=10)


class Loop:
    """The changing state of one run. Only the training thread writes to it."""

    def __init__(self, learner: Learner, callbacks: Sequence[Callback], brief: Brief) -> None:
        self.learner: Learner | None = learner
        self.evaluate = brief.evaluate
        self.callbacks = callbacks
        self.steering = Steering()
        self.log = EventLog()
        self.ended = threading.Event()
        self.thread: threading.Thread | None = None
        self.state = "running"
        self.step = 0
        self.rows: list[dict[str, float]] = []
        self.notes = list(brief.notes)
        self.best_epoch: int | None = None
        self.evaluation = Evaluation()
        self.error: BaseException | None = None
        self._best_weights: object = None
        self._reported: set[str] = set()
        self._began = time.monotonic()

    def start(self, run: RunControls) -> None:
        """Train on a new thread, which keeps the caller's context and so its notebook cell."""
        arguments = (self.drive, run)
        context = contextvars.copy_context()
        self.thread = threading.Thread(target=context.run, args=arguments, daemon=True, name="run")
        _background.add(self)
        self.thread.start()

    def drive(self, run: RunControls) -> None:
        """Train to the end on this thread. A failure is kept in `error`, not raised."""
        assert self.learner is not None
        self.thread = threading.current_thread()
        self._emit("start")
        begun: list[Callback] = []
        with self._containing():
            for callback in self.callbacks:
                callback.on_train_begin(run)
                begun.append(callback)
            self._train(self.learner, run)
        self.step = self.learner.step
        self.steering.end(Ending("finished"))
        for callback in begun:
            with self._containing():
                callback.on_train_end(run)
        if self.error is None:
            with self._containing():
                self.evaluation = self.evaluate()
        self._conclude()

    @contextmanager
    def _containing(self) -> Iterator[None]:
        """Ctrl-C stops the run and keeps the model. Anything else fails it."""
        try:
            yield
        except KeyboardInterrupt:
            self.steering.end(Ending("stopped", "it was interrupted"))
        except BaseException as error:
            self.error = self.error or error

    def _conclude(self) -> None:
        assert self.steering.ending is not None
        state, reason = self.steering.ending
        if reason:
            self._note(f"Training ended after {counted(len(self.rows), 'epoch')}: {reason}.")
        # Letting go of the learner frees the training rows and the plans.
        self.learner, self.evaluate, self._best_weights = None, Evaluation, None
        self.state = "failed" if self.error else state
        self._emit("end", message=self.state)
        self.ended.set()

    def _train(self, learner: Learner, run: RunControls) -> None:
        while len(self.rows) < learner.epochs and self._obey(learner):
            learner.begin_epoch()
            self._call("on_epoch_begin", run)
            while self.step < (len(self.rows) + 1) * learner.steps_per_epoch:
                if not self._obey(learner):
                    return
                progress = learner.advance(STRETCH_SECONDS)
                self.step = learner.step
                self._emit("progress", progress)
                self._call("on_progress", run)
            row = {"epoch": len(self.rows) + 1, **progress, **learner.validate()}
            self.rows.append(row)
            self._report_undefined(row)
            try:
                self._call("on_epoch_end", run)
            finally:
                self._emit("epoch", row)

    def _obey(self, learner: Learner) -> bool:
        """Act on the requests so far. Gives whether to go on."""
        if self.steering.paused:
            self.state = "paused"
            self._emit("pause")
            paused_at = time.monotonic()
            self.steering.wait_while_paused()
            self._began += time.monotonic() - paused_at
            self.state = "running"
            self._emit("resume")
        if (rate := self.steering.take_learning_rate()) is not None:
            learner.set_learning_rate(rate)
            self._emit("learning_rate", {"learning_rate": rate})
        return self.steering.ending is None

    def _call(self, hook: str, run: RunControls) -> None:
        for callback in self.callbacks:
            getattr(callback, hook)(run)

    def _report_undefined(self, row: dict[str, float]) -> None:
        names = [
            name for name in row if not math.isfinite(row[name]) and name not in self._reported
        ]
        self._reported.update(names)
        if names:
            self._note(f"At epoch {row['epoch']}, {', '.join(names)} became NaN or infinite.")
        if "loss" in names:
            warn(
                f"the loss became {row['loss']} at epoch {row['epoch']}; "
                "try a lower learning rate, or scale the inputs"
            )

    def mark_best(self) -> None:
        """See `Run.mark_best`."""
        assert self.learner is not None
        self._best_weights = self.learner.snapshot()
        self.best_epoch = len(self.rows)

    def restore_best(self) -> None:
        """See `Run.restore_best`."""
        assert self.learner is not None
        if (
            self.best_epoch is not None
            and self.step != self.best_epoch * self.learner.steps_per_epoch
        ):
            self.learner.restore(self._best_weights)
            self._note(f"The model has the weights of epoch {self.best_epoch}, the best one.")

    def _note(self, sentence: str) -> None:
        self.notes.append(sentence)
        self._emit("note", message=sentence)

    def _emit(self, kind: str, values: dict[str, float] | None = None, message: str = "") -> None:
        seconds = time.monotonic() - self._began
        self.log.add(Event(kind, len(self.rows), self.step, seconds, dict(values or {}), message))
