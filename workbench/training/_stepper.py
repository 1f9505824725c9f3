"""A network's training step: traced to a plan, which C then runs batch after batch."""

import time
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from workbench._warnings import warn
from workbench._wording import counted, listing
from workbench.errors import GradientError, InvalidValueError
from workbench.ir import FLOAT64, INT64, Type
from workbench.nn import Module
from workbench.nn._module import in_mode, reachable
from workbench.tensors import (
    Capture,
    Cursor,
    Plan,
    Storage,
    Tensor,
    UntraceableError,
    arange,
    capture,
    trace,
    zeros,
)
from workbench.training._descent import Descent
from workbench.training._examples import Examples, as_weights
from workbench.training._inference import Predictor
from workbench.training._learner import digest
from workbench.training._objectives import classes_of
from workbench.training._recipe import Recipe
from workbench.training._retracing import Retracer
from workbench.training._scores import class_shares

# An eager model has an epoch, and at least this many steps, to use each of its parameters once.
_TRIAL_STEPS = 100
# Each set of parameters that its branches reach has a plan of its own.
_MOST_EAGER_PLANS = 64


class Streams:
    """One epoch's rates and step numbers going in, and its losses coming out."""

    def __init__(self, first_step: int, steps: int, done: int) -> None:
        self.first_step = first_step
        self.numbers = arange(first_step + 1, first_step + steps + 1)._storage
        self.rates = Storage.zeros((steps,), FLOAT64)
        self.losses = Storage.zeros((steps,), FLOAT64)
        # Only C moves a cursor, so no interrupt can come between a step and its being counted.
        self._place = done, Cursor()

    @property
    def done(self) -> int:
        """Steps completed in this epoch."""
        return self._place[0] + self._place[1].step

    def cursor_from(self, first: int) -> Cursor:
        """One that counts the steps since `first`."""
        if self._place[0] != first:
            cursor = Cursor()
            cursor.handle[0] = self.done - first
            self._place = first, cursor
        return self._place[1]


class Stretch(NamedTuple):
    """Steps of an epoch that have one size, and the rows that they take in turn."""

    steps: range
    size: int
    order: Storage


def _step_inputs(size: int) -> dict[str, Type]:
    return {"rows": Type((size,), INT64), "rate": Type((), FLOAT64), "number": Type((), INT64)}


class Stepper:
    """Owns the plans and the optimizer's state. Making one traces, so an unfit model fails at once.

    Attributes
    ----------
    training : Examples
        With the targets in the form that the loss takes.
    rows : int
        Those of an epoch.
    census : Examples
        Has the class shares, or the mean, of their targets.
    output : Type
        That of the model's output for all the training rows.
    notes : tuple of str
        Why the steps run in Python, if they do.
    """

    def __init__(
        self, model: Module, recipe: Recipe, training: Examples, rows: int | None = None
    ) -> None:
        self._model = model
        self._recipe = recipe
        self._updater = recipe.optimizer.attach(model)
        self.output = Predictor(model, training.inputs[:2]).output_type
        self.output = self.output._replace(shape=(len(training.inputs), *self.output.shape[1:]))
        self.training = training._replace(
            targets=recipe.objective.prepare(training.targets, self.output)
        )
        self.rows = rows or len(training.inputs)
        self.census = self._take_census()
        self._class_weights = self._find_class_weights()
        weights = self.weighed(self.census).weights
        mean_weight = 1.0 if weights is None else float(weights.sum()) / self.rows
        self._descent = Descent(model, recipe, self.weighed(self.training), mean_weight)

        self._batch = min(recipe.batch_size * recipe.accumulate, self.rows)
        self._full_steps, leftover = divmod(self.rows, self._batch)
        self.steps_per_epoch = self._full_steps + bool(leftover)
        self._order = Storage.zeros((len(training.inputs),), INT64)
        self.notes: tuple[str, ...] = ()
        self._retracers = {size: self._retracer(size) for size in (self._batch, leftover) if size}
        self._slopes: dict[str, Tensor] = {}
        self._eager_loss = zeros(())
        self._eager_updates: dict[object, Plan] = {}
        self._unreached: set[str] = set()
        for size in self._retracers:
            self.plan(size)
        self._warn_of_broadcasting()

    def _take_census(self) -> Examples:
        return self.training

    def digest(self) -> str:
        """Tells these rows from others."""
        return digest(*(part for part in self._descent.training if part is not None))

    @property
    def optimizer_state(self) -> dict[str, Tensor]:
        """Every tensor but the model's that one step leaves for the next: live, not copies."""
        return self._updater._state

    def norms(self) -> dict[str, tuple[float, float]]:
        """For each layer, the length of its parameters and of their last gradient, unclipped."""
        squares: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        parameters = self._model.named_parameters()
        for name, slope in self._slopes.items():
            for side, values in enumerate((parameters[name].detach().ravel(), slope.ravel())):
                squares[name.rpartition(".")[0] or name][side] += float((values * values).sum())
        return {layer: (weight**0.5, slope**0.5) for layer, (weight, slope) in squares.items()}

    def layer_kinds(self) -> dict[str, str]:
        """The class of each module in the model, by its path."""
        members = reachable(self._model)
        return {path: type(value).__name__ for path, value in members if isinstance(value, Module)}

    def prepare(self, rows: Examples) -> Examples:
        """Other rows, with their targets in the form that the loss takes."""
        targets = self._recipe.objective.prepare(rows.targets, self.output)
        if targets.size // len(targets) != self.training.targets.size // len(self.training.targets):
            raise InvalidValueError(
                f"the validation y has rows of shape {targets.shape[1:]}, but y has rows of shape "
                f"{self.training.targets.shape[1:]}"
            )
        return rows._replace(targets=targets)

    def _find_class_weights(self) -> Tensor | None:
        if (given := self._recipe.class_weight) is None:
            return None
        targets, classes = self.census.targets, classes_of(self.output)
        if targets.size != len(targets) or (targets != targets.floor().clip(0, classes - 1)).any():
            raise InvalidValueError(
                f"class_weight needs one label per row, from 0 to {classes - 1}"
            )
        if given != "balanced":
            return as_weights("class_weight", given, classes)
        shares = class_shares(targets, classes, self.census.weights)
        return (shares > 0) / (classes * shares + (shares == 0))

    def weighed(self, rows: Examples) -> Examples:
        """The rows with the weights that the loss takes: their own times their class's."""
        if self._class_weights is None:
            return rows
        weights = self._class_weights.take(rows.targets.ravel())
        return rows._replace(weights=weights if rows.weights is None else weights * rows.weights)

    def _warn_of_broadcasting(self) -> None:
        """Subtracting a vector from a one-column matrix pairs every row with every other."""
        targets, objective, rows = self.training.targets, self._recipe.objective, 7
        is_odd = self.output.shape != targets.shape and self.output.size == targets.size
        if objective.is_built_in or not is_odd:
            return
        kinds = {"outputs": self.output, "targets": targets._node.type}
        few = {name: Type((rows, *kind.shape[1:]), kind.dtype) for name, kind in kinds.items()}
        weights = None if self.weighed(self.training).weights is None else zeros(rows)
        try:
            found = capture(lambda *pair: [objective.measure(pair[0], pair[1], weights)], **few)
        except UntraceableError:
            return
        if any(node.shape == (rows, rows) for node in found.nodes):
            warn(
                f"the loss pairs every output with every target, since their shapes are "
                f"{self.output.shape} and {targets.shape}; reshape one if that is not meant"
            )

    def _retracer(self, size: int) -> Retracer:
        descent, updater = self._descent, self._updater

        def step(rows: Tensor, rate: Tensor, number: Tensor) -> list[Tensor]:
            loss, slopes, earlier = descent.gradients(rows, number)
            return [*earlier, *updater._updates(slopes, rate), *slopes.values(), loss]

        def build(_: Capture) -> Plan:
            return Plan(capture(step, **_step_inputs(size)), keep=len(updater._parameters()))

        probe = partial(capture, lambda rows, _, n: descent.losses(rows, n), **_step_inputs(size))
        return Retracer(self._model, probe, build, is_ours=self._recipe.objective.is_built_in)

    def plan(self, size: int) -> Plan | None:
        """That of a step over `size` rows for the model as it is now, if it can be traced."""
        if self.notes:
            return None
        try:
            with in_mode(self._model, training=True):
                return self._retracers[size].plan()
        except UntraceableError as reason:
            self.notes = (
                f"The step cannot be traced, because it {reason}. It runs eagerly instead, in "
                "Python, which is slower.",
            )
        warn(self.notes[0])
        return None

    def _step_eagerly(self, rows: Tensor, number: Tensor) -> Plan:
        """Work out the gradients, and give the plan that applies them and counts the step."""
        with in_mode(self._model, training=True):
            loss, slopes, _ = self._descent.gradients(rows, number)
        held = self._slopes = self._updater._hold(slopes)
        self._eager_loss._assign(loss)
        parameters = self._updater._parameters()
        self._require_all_reached(parameters.keys() - held.keys(), int(number))
        key = (len(rows), *(parameters[name]._node for name in held))
        if key not in self._eager_updates:
            if len(self._eager_updates) == _MOST_EAGER_PLANS:
                self._eager_updates.clear()
            self._eager_updates[key] = trace(
                lambda _, rate, __: [*self._updater._updates(held, rate), self._eager_loss],
                **_step_inputs(len(rows)),
            )
        return self._eager_updates[key]

    def _require_all_reached(self, missed: set[str], number: int) -> None:
        """Raise for a parameter that every one of the run's first steps has passed by."""
        self._unreached = missed if number == 1 else self._unreached & missed
        planned = self._recipe.epochs * self.steps_per_epoch
        if self._unreached and number == min(max(self.steps_per_epoch, _TRIAL_STEPS), planned):
            raise GradientError(
                f"the loss does not depend on {listing(sorted(self._unreached))} in any of the "
                f"first {counted(number, 'step')}; freeze or remove what the model does not use"
            )

    def streams(self, epoch: int, done: int = 0) -> Streams:
        """Those of `epoch`, counted from zero, with `done` of its steps behind it.

        They replace the last ones, whose memory they use.
        """
        self._shuffle(epoch)
        return Streams(epoch * self.steps_per_epoch, self.steps_per_epoch, done)

    def _shuffle(self, epoch: int) -> None:
        self._order.fill_order(shuffle=self._recipe.shuffle, seed=self._recipe.seed, stream=epoch)

    def _stretch(self, epoch: int, done: int) -> Stretch:
        """The one that the next step is in."""
        return self._within(self._order, 0, done)

    def _within(self, order: Storage, first: int, done: int) -> Stretch:
        """The full batches of some rows whose steps begin at `first`, or else the short one."""
        rows = order.layout.shape[0]
        full, leftover = divmod(rows, self._batch)
        if done < first + full:
            return Stretch(range(first, first + full), self._batch, order)
        return Stretch(range(done, done + 1), leftover, order.rows(rows - leftover, rows))

    def run(self, streams: Streams, stop: int, seconds: float) -> None:
        """At least a step, and on for `seconds` or until `stop` are done: one call into C."""
        span, size, order = self._stretch(streams.first_step // self.steps_per_epoch, streams.done)
        first, steps = span.start, min(stop, span.stop) - span.start
        cursor = streams.cursor_from(first)
        rates, numbers, losses = (
            stream.rows(first, first + steps)
            for stream in (streams.rates, streams.numbers, streams.losses)
        )
        inputs = [order, rates, numbers]
        if plan := self.plan(size):
            self._slopes = dict(
                zip(self._updater._parameters(), map(Tensor, plan.kept), strict=True)
            )
            plan.run(inputs, losses, cursor, steps, seconds=seconds)
            return
        deadline = time.monotonic() + seconds
        for step in range(cursor.step, steps):
            rows = Tensor(order.rows(step * size, (step + 1) * size))
            self._step_eagerly(rows, Tensor(numbers)[step]).run(inputs, losses, cursor, step + 1)
            if time.monotonic() >= deadline:
                return

    def mean_loss(self, streams: Streams) -> float:
        """That of the epoch so far. Each batch's mean counts once for each of its rows."""
        full_steps = min(streams.done, self._full_steps)
        total = float(Tensor(streams.losses.rows(0, full_steps)).sum()) * self._batch
        if streams.done == full_steps:
            return total / (full_steps * self._batch)
        return (total + float(streams.losses.numpy()[-1]) * (self.rows % self._batch)) / self.rows
