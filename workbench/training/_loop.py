"""The training loop: epochs, hooks and endings, on whichever thread runs it."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import Any

from workbench._files import PathLike
from workbench._warnings import warn
from workbench._wording import counted
from workbench.callbacks import Callback, RunControls
from workbench.training import _checkpoints
from workbench.training._best import Best
from workbench.training._interrupts import Interrupts
from workbench.training._interventions import Intervention
from workbench.training._learner import Brief, Learner, State
from workbench.training._norms import NormSampler
from workbench.training._record import Record, Row
from workbench.training._steering import Ending, Request, Steering

# How long C trains before Python looks up, and so how long Stop and Ctrl-C can take.
STRETCH_SECONDS = 0.05

_INTERRUPTED = Ending("stopped", "it was interrupted", is_intervention=True)


class Loop:
    """Drives a learner and writes the record. It holds the training rows, so it goes at the end.

    Requests are obeyed and checkpoints written only between steps, and at an epoch's end only after
    all its hooks. A step number therefore names one place, which makes replay and resume exact.
    """

    def __init__(self, learner: Learner, callbacks: Sequence[Callback], brief: Brief) -> None:
        self.learner = learner
        self.callbacks = callbacks
        self.steering = steering = Steering()
        self.record = Record(
            brief.title,
            learner.round_name,
            ["epoch", *["learning_rate"] * learner.has_learning_rate, *learner.metric_names],
            learner.epochs,
            learner.steps_per_epoch,
            list(brief.notes),
            brief.findings,
            setup=brief.setup,
        )
        self.best = Best(learner, self.record, callbacks)
        self.first_plan, self.first_notes = learner.epochs, len(brief.notes)
        self.in_epoch = False
        self.due_checkpoints: list[PathLike] = []
        self.callback_states: dict[str, State] = {}
        # For a metric that a resumed run added, how many epochs had passed without it.
        self.unmeasured: dict[str, int] = {}
        self.memories: dict[int, dict[str, Any]] = {}
        self.look_up: Callable[[], None] = lambda: None
        self._norms = NormSampler(learner, self.record)
        self._evaluate = brief.evaluate
        self._interrupts = Interrupts(lambda: steering.end(_INTERRUPTED))
        self._reported: set[str] = set()
        self._is_restored = False

    @cached_property
    def fingerprint(self) -> dict[str, Any]:
        """The learner's, which can take a pass over the data."""
        return self.learner.fingerprint()

    def drive(self, run: RunControls) -> None:
        """Train to the end on this thread. A failure is kept in the steering, not raised."""
        record, steering = self.record, self.steering
        steering.thread = threading.current_thread()
        record.start_clock()
        record.emit("start")
        begun: list[Callback] = []
        with self._interrupts.deferred():
            with self._containing():
                self._begin(run, begun)
                self._train(run)
                self._halt(run)
            record.step = self.learner.step
            self._call("on_train_end", run, begun)
            if steering.error is None:
                with self._containing():
                    self._write_checkpoints()
        if steering.error is None:
            with self._containing():
                self.learner.retire()
                record.evaluation = self._evaluate()
        self._conclude()

    @contextmanager
    def _containing(self) -> Iterator[None]:
        """Ctrl-C stops the run and keeps the model. Anything else fails it."""
        try:
            yield
        except KeyboardInterrupt:
            self.steering.end(_INTERRUPTED)
        except BaseException as error:
            self.steering.error = self.steering.error or error
            self.steering.end(Ending("failed"))

    def _call(self, hook: str, run: RunControls, only: Sequence[Callback] | None = None) -> None:
        """One callback's exception does not keep the hook from the others."""
        for callback in self.callbacks if only is None else only:
            with self._containing():
                getattr(callback, hook)(run)

    def _begin(self, run: RunControls, begun: list[Callback]) -> None:
        for name, callback in _checkpoints.by_name(self.callbacks).items():
            callback.on_train_begin(run)
            begun.append(callback)
            if name in self.callback_states:
                callback.load_state_dict(self.callback_states.pop(name))

    def _train(self, run: RunControls) -> None:
        learner, record = self.learner, self.record
        is_prepared = False
        while self._obey():
            if self.in_epoch:
                if not is_prepared:
                    learner.begin_epoch()
                end = (len(record.rows) + 1) * record.steps_per_round
                self._advance(run, end)
                if record.step == end:
                    self._end_epoch(run)
                is_prepared = self.in_epoch
            elif len(record.rows) < learner.epochs and not learner.converged:
                self.in_epoch = True
                self._call("on_epoch_begin", run)
            else:
                self.steering.finish_unless_asked()

    def _advance(self, run: RunControls, end: int) -> None:
        """One stretch, which ends at any step where something is due."""
        learner, record = self.learner, self.record
        intervals = filter(None, (callback.every_steps for callback in self.callbacks))
        multiples = [(record.step // every + 1) * every for every in intervals]
        stop = min(end, self.steering.next_scripted_step() or end, *multiples)
        breaking = self._interrupts.welcome() if learner.can_break_off else nullcontext()
        with self._containing(), breaking:
            learner.advance(STRETCH_SECONDS, stop)
        if learner.step > record.step and self.steering.error is None:
            record.progress, record.step = learner.progress(), learner.step
            record.emit("progress", record.progress)
            self._norms.after_steps()
            self.look_up()
            self._call("on_progress", run)

    def _end_epoch(self, run: RunControls) -> None:
        record = self.record
        measured = record.progress | self.learner.validate()
        row: Row = {"epoch": len(record.rows) + 1}
        row |= {name: float(measured[name]) for name in record.columns[1:]}
        self.learner.end_epoch(row)
        record.rows.append(row)
        self.in_epoch = False
        self.best.consider()
        with self._containing():
            self._report_undefined(row)
        self._call("on_epoch_end", run)
        record.emit("epoch", row)

    def _report_undefined(self, row: Row) -> None:
        names = [
            name for name in row if not math.isfinite(row[name]) and name not in self._reported
        ]
        self._reported.update(names)
        place = f"{self.record.round_name} {row['epoch']}"
        if names:
            self.record.note(f"At {place}, {', '.join(names)} became NaN or infinite.")
        if "loss" in names and not self.steering.ending:
            warn(
                f"the loss became {row['loss']} at {place}; "
                "try a lower learning rate, or scale the inputs"
            )

    def _obey(self) -> bool:
        """Act on the requests so far, and wait out a pause. Gives whether to go on."""
        record, steering = self.record, self.steering
        while True:
            # Read first, so that every request that was accepted is among those taken.
            ending, paused = steering.ending, steering.paused
            for request in steering.take(record.step):
                self._intervene(request)
            if record.state == "paused" and not paused and not ending:
                record.state = "running"
                self._mark(Request("resume"), "resume")
            self._write_checkpoints()
            if ending is not steering.ending:
                continue
            if not paused:
                return ending is None
            if record.state == "running":
                record.state = "paused"
                self._mark(Request("pause"), "pause")
            steering.wait_while_paused()
            record.start_clock()

    def _intervene(self, request: Request) -> None:
        learner, record = self.learner, self.record
        match request:
            case "set_learning_rate", float(rate):
                learner.set_learning_rate(rate)
                self._mark(request, "learning_rate", {"learning_rate": rate})
            case "add_epochs", int(count):
                learner.plan(learner.epochs + count)
                record.rounds = learner.epochs
                self._mark(request, "add_epochs", {"epochs": learner.epochs})
            case "rewind", _ if record.best_round is not None:
                self.best.restore()
                best = record.best_round
                self._mark(Request("rewind", best), "rewind", {"epoch": best})
            case "stop", _:
                self.steering.end(Ending("stopped", is_intervention=True))

    def _mark(self, request: Request, event: str, values: Row | None = None) -> None:
        self.record.interventions.append(Intervention(self.record.step, *request))
        self.record.emit(event, values)

    def _write_checkpoints(self) -> None:
        paths, self.due_checkpoints = list(dict.fromkeys(self.due_checkpoints)), []
        if paths:
            _checkpoints.save(self, paths)

    def _halt(self, run: RunControls) -> None:
        if self.steering.error is None:
            self._call("on_halt", run)
            self._write_checkpoints()

    def restore_best(self) -> None:
        """See `Run.restore_best`. Before the end it is a rewind, and is recorded as one."""
        if not self.steering.ending:
            self._intervene(Request("rewind"))
        elif not self._is_restored and self.best.restore():
            self._is_restored = True
            best = f"{self.record.round_name} {self.record.best_round}"
            self.record.note(f"The model is as it was after {best}, the best one.")

    def _conclude(self) -> None:
        record, ending = self.record, self.steering.ending
        assert ending is not None
        record.interrupted = ending is _INTERRUPTED
        if ending.is_intervention:
            record.interventions.append(Intervention(record.step, "stop"))
        if ending.reason:
            done = counted(len(record.rows), record.round_name)
            record.note(f"Training ended after {done}: {ending.reason}.")
        record.close(ending.state, self.steering.error)
