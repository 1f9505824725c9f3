"""A network as a learner: its whole training step is one plan, which C runs batch after batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench._warnings import warn
from workbench._wording import counted
from workbench.errors import InvalidTypeError
from workbench.ir import FLOAT64, INT64, Type
from workbench.nn import Module
from workbench.optim import AdamW
from workbench.schedules import Schedule
from workbench.tensors import Cursor, Plan, Storage, Tensor, gradients, no_grad, trace
from workbench.training._examples import Examples
from workbench.training._inference import Predictor, forward
from workbench.training._learner import Evaluation
from workbench.training._objectives import Objective
from workbench.training._pace import Pace

_RATES_AHEAD = 4096


@dataclass(frozen=True)
class Recipe:
    """How to train, apart from on what."""

    objective: Objective
    optimizer: AdamW
    schedule: Schedule
    epochs: int
    batch_size: int
    shuffle: bool
    seed: int


class NetworkLearner:
    """Trains `model` in place. Making one traces the step, so an unfit model fails at once."""

    def __init__(
        self, model: Module, recipe: Recipe, training: Examples, validation: Examples | None
    ) -> None:
        self._model = model
        self._recipe = recipe
        self._parameters = model.named_parameters()
        self._state = {n: recipe.optimizer._initial_state(p) for n, p in self._parameters.items()}
        self._pace = Pace(recipe.schedule, recipe.optimizer.learning_rate)

        objective = recipe.objective
        self._output = Predictor(model, training.inputs).output_type
        self._training = training._replace(
            targets=objective.prepare(training.targets, self._output)
        )
        self._rows = len(training.inputs)
        self._batch = min(recipe.batch_size, self._rows)
        self._full_steps, leftover = divmod(self._rows, self._batch)
        self.plans = {size: self._trace_step(size) for size in (self._batch, leftover) if size}
        self._warn_of_broadcasting()

        self.epochs = recipe.epochs
        self.steps_per_epoch = self._full_steps + bool(leftover)
        self.metric_names = ["loss"]
        self._validation: tuple[Predictor, Tensor] | None = None
        if validation:
            predictor = Predictor(model, validation.inputs)
            targets = objective.prepare(validation.targets, self._output)
            trace(lambda output: [self._loss(output, targets)], output=predictor.output_type)
            self._validation = predictor, targets
            names = [name for name in objective.score_names if name != "log_loss"]
            self.metric_names += [f"val_{name}" for name in ("loss", *names)]
        self._epochs_begun = 0
        self._cursor = Cursor()

    def _loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        loss = self._recipe.objective.loss(outputs, targets)
        if not isinstance(loss, Tensor):
            raise InvalidTypeError(f"the loss must return a tensor, not {type(loss).__name__}")
        return loss

    def _warn_of_broadcasting(self) -> None:
        """Subtracting a vector from a one-column matrix pairs every row with every other."""
        targets = self._training.targets
        if self._output.shape != targets.shape and self._output.size == targets.size:
            rows = 7
            kinds = {"outputs": self._output, "targets": targets._node.type}
            few = {name: Type((rows, *kind.shape[1:]), kind.dtype) for name, kind in kinds.items()}
            if (rows, rows) in trace(lambda *pair: [self._loss(*pair)], **few).shapes:
                warn(
                    f"the loss pairs every output with every target, since their shapes are "
                    f"{self._output.shape} and {targets.shape}; reshape one if that is not meant"
                )

    def _trace_step(self, size: int) -> Plan:
        def step(rows: Tensor, rate: Tensor, number: Tensor) -> list[Tensor]:
            inputs, targets = self._training.take(rows)
            loss = self._loss(forward(self._model, inputs), targets)
            slopes = gradients(loss, self._parameters)
            updates = [
                self._recipe.optimizer._update(value, slopes[name], self._state[name], rate, number)
                for name, value in self._parameters.items()
            ]
            # Every gradient comes before any update, since each needs the weights as they were.
            return [loss.astype("float64"), *slopes.values(), *updates]

        scalar = Type((), FLOAT64)
        return trace(step, rows=Type((size,), INT64), rate=scalar, number=scalar)

    @property
    def step(self) -> int:
        """Steps completed over all epochs."""
        return self._first_step + self._cursor.step

    @property
    def _first_step(self) -> int:
        return max(0, self._epochs_begun - 1) * self.steps_per_epoch

    def begin_epoch(self) -> None:
        """Lay out the epoch's streams: row order, rates and step numbers in, and losses out."""
        recipe = self._recipe
        self._order = Storage.order(
            self._rows, shuffle=recipe.shuffle, seed=recipe.seed, stream=self._epochs_begun
        )
        self._epochs_begun, self._cursor = self._epochs_begun + 1, Cursor()
        first = self._first_step + 1
        self._numbers = Storage.borrow(np.arange(first, first + self.steps_per_epoch, dtype=float))
        self._losses = Storage.zeros((self.steps_per_epoch,), FLOAT64)
        self._rates = Storage.zeros((self.steps_per_epoch,), FLOAT64)
        self._rates_known = 0

    def set_learning_rate(self, rate: float) -> None:
        """Forget the rates that were worked out ahead."""
        self._pace.restart_at(rate)
        self._rates_known = self._cursor.step

    def _work_out_rates(self) -> None:
        """A few at a time, so that an epoch of very many steps can still be stopped at once."""
        steps = range(
            self._rates_known, min(self._rates_known + _RATES_AHEAD, self.steps_per_epoch)
        )
        total = self.epochs * self.steps_per_epoch
        rates = [self._pace.rate(self._first_step + step, total) for step in steps]
        self._rates.numpy()[steps.start : steps.stop] = rates
        self._rates_known = steps.stop

    def advance(self, seconds: float) -> dict[str, float]:
        """One call into C."""
        if self._cursor.step == self._rates_known:
            self._work_out_rates()
        streams = [self._order, self._rates, self._numbers]
        if self._cursor.step < self._full_steps:
            stop = min(self._full_steps, self._rates_known)
            self.plans[self._batch].run(streams, self._losses, self._cursor, stop, seconds=seconds)
        else:
            self._run_short_batch()
        return {
            "learning_rate": float(self._rates.numpy()[self._cursor.step - 1]),
            "loss": self._mean_loss(),
        }

    def _run_short_batch(self) -> None:
        step, first_row = self._full_steps, self._full_steps * self._batch
        rate, number, loss = (
            s.rows(step, step + 1) for s in (self._rates, self._numbers, self._losses)
        )
        rows = self._order.rows(first_row, self._rows)
        self.plans[self._rows - first_row].run([rows, rate, number], loss, Cursor(), 1)
        self._cursor.handle[0] += 1

    def _mean_loss(self) -> float:
        """Each batch's mean counts once for each of its rows."""
        full_steps = min(self._cursor.step, self._full_steps)
        total = float(Tensor(self._losses.rows(0, full_steps)).sum()) * self._batch
        if self._cursor.step == full_steps:
            return total / (full_steps * self._batch)
        return (total + float(self._losses.numpy()[-1]) * (self._rows % self._batch)) / self._rows

    def _measure(self, predictor: Predictor, targets: Tensor) -> dict[str, float]:
        outputs = predictor()
        with no_grad():
            loss = float(self._loss(outputs, targets))
        return {"loss": loss, **self._recipe.objective.score(outputs, targets)}

    def validate(self) -> dict[str, float]:
        """The `val_` columns of the history."""
        scores = self._measure(*self._validation) if self._validation else {}
        return {name: scores[name.removeprefix("val_")] for name in self.metric_names[1:]}

    def evaluate(self) -> Evaluation:
        """The final weights on the validation rows."""
        if not self._validation:
            return Evaluation()
        predictor, targets = self._validation
        objective = self._recipe.objective
        scores = self._measure(predictor, targets)
        return Evaluation(
            {name: scores[name] for name in objective.score_names or ["loss"]},
            objective.baseline(self._training.targets, targets, self._output),
            counted(len(targets), "validation row"),
        )

    def snapshot(self) -> object:
        """A copy of the weights."""
        return self._model.state_dict()

    def restore(self, snapshot: Any) -> None:
        """Put back the weights."""
        self._model.load_state_dict(snapshot)
