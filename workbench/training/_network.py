"""A network as a learner: its steps, the rates they use, and its scores."""

from collections.abc import Sequence
from typing import Any

from workbench._criterion import require_metric
from workbench._wording import counted
from workbench.nn import Module
from workbench.tensors import Tensor, no_grad, tensor
from workbench.training._examples import Examples
from workbench.training._feed import Feed
from workbench.training._inference import Predictor
from workbench.training._learner import Evaluation, Learner, State
from workbench.training._pace import Pace
from workbench.training._recipe import Recipe
from workbench.training._scores import CLASS_SCORES
from workbench.training._stepper import Stepper
from workbench.training._streaming import StreamingStepper

_RATES_AHEAD = 4096


class NetworkLearner(Learner):
    """Trains `model` in place."""

    has_learning_rate = True

    def __init__(
        self, model: Module, recipe: Recipe, training: Examples | Feed, validation: Examples | None
    ) -> None:
        self._model = model
        self._recipe = recipe
        self.stepper = stepper = (
            StreamingStepper(model, recipe, training)
            if isinstance(training, Feed)
            else Stepper(model, recipe, training)
        )
        self._pace = Pace(recipe.schedule, recipe.optimizer.learning_rate)

        self.epochs = recipe.epochs
        self.steps_per_epoch = stepper.steps_per_epoch
        self.metric_names = ["loss"]
        self._validation: tuple[Predictor, Examples] | None = None
        if validation:
            self._validation = Predictor(model, validation.inputs), stepper.prepare(validation)
            names = recipe.objective.score_names
            if names is CLASS_SCORES:  # Unless it was asked for, the log loss repeats the loss.
                names = tuple(name for name in names if name != "log_loss")
            self.metric_names += [f"val_{name}" for name in ("loss", *names)]
        for name in recipe.schedule.metric_names:
            require_metric(name, self.metric_names)
        self._streams = stepper.streams(0)
        self._rates_known = 0

    @property
    def step(self) -> int:
        """Steps completed over all epochs."""
        return self._streams.first_step + self._streams.done

    @property
    def can_break_off(self) -> bool:
        """A step that runs in Python changes buffers long before it is counted."""
        return not self.stepper.notes

    def begin_epoch(self) -> None:
        """Lay out the epoch's streams."""
        if self._streams.done == self.steps_per_epoch:
            self._rates_known = 0
            self._streams = self.stepper.streams(self.step // self.steps_per_epoch)

    def end_epoch(self, row: dict[str, float]) -> None:
        """The schedule may answer to it."""
        self._pace.observe(row)

    def recall(self, rows: Sequence[dict[str, float]], unmeasured: dict[str, int]) -> None:
        """That brings the schedule to where it was. It sees the rows that have its metrics."""
        gaps = (unmeasured.get(name, 0) for name in self._recipe.schedule.metric_names)
        for row in rows[max(gaps, default=0) :]:
            self._pace.observe(row)

    def plan(self, epochs: int) -> None:
        """The schedule stretches over the new length."""
        self.epochs = epochs
        self._rates_known = self._streams.done

    def set_learning_rate(self, rate: float) -> None:
        """Forget the rates that were worked out ahead."""
        self._pace.restart_at(rate)
        self._rates_known = self._streams.done

    def _work_out_rates(self) -> None:
        """A few at a time, so that an epoch of very many steps can still be stopped at once."""
        steps = range(
            self._rates_known, min(self._rates_known + _RATES_AHEAD, self.steps_per_epoch)
        )
        total = self.epochs * self.steps_per_epoch
        rates = self._pace.rates(self.step, len(steps), total)
        self._streams.rates.numpy()[steps.start : steps.stop] = rates
        self._rates_known = steps.stop

    def advance(self, seconds: float, stop: int) -> None:
        """One call into C."""
        streams = self._streams
        if streams.done == self._rates_known:
            self._work_out_rates()
        self.stepper.run(streams, min(stop - streams.first_step, self._rates_known), seconds)

    def progress(self) -> dict[str, float]:
        """The loss is the mean over the epoch's rows so far."""
        return {
            "learning_rate": float(self._streams.rates.numpy()[self._streams.done - 1]),
            "loss": self.stepper.mean_loss(self._streams),
        }

    def norms(self) -> dict[str, tuple[float, float]]:
        """Frozen layers are left out."""
        return self.stepper.norms()

    def layer_kinds(self) -> dict[str, str]:
        """Of the modules among them."""
        return self.stepper.layer_kinds()

    def last_loss(self) -> float:
        """That of the last step's rows."""
        return float(self._streams.losses.numpy()[self._streams.done - 1])

    def _measure(self, predictor: Predictor, rows: Examples) -> dict[str, float]:
        outputs, objective = predictor(), self._recipe.objective
        with no_grad():
            loss = objective.measure(outputs, rows.targets, self.stepper.weighed(rows).weights)
        return {"loss": float(loss), **objective.score(outputs, rows)}

    def validate(self) -> dict[str, float]:
        """The `val_` columns of the history."""
        scores = self._measure(*self._validation) if self._validation else {}
        return {name: scores[name.removeprefix("val_")] for name in self.metric_names[1:]}

    def evaluate(self) -> Evaluation:
        """The final weights on the validation rows."""
        if not self._validation:
            return Evaluation()
        predictor, rows = self._validation
        objective = self._recipe.objective
        scores = self._measure(predictor, rows)
        baseline = objective.baseline(self.stepper.census, rows, self.stepper.output)
        return Evaluation(
            {name: scores[name] for name in objective.score_names or ["loss"]},
            {name: baseline[name] for name in objective.score_names},
            counted(len(rows.targets), "validation row"),
        )

    def snapshot(self) -> State:
        """The optimizer's state goes with the weights: after a divergence, both are ruined."""
        moments = {name: value.copy() for name, value in self.stepper.optimizer_state.items()}
        return {"model": self._model.state_dict(), "optimizer": moments}

    def restore(self, snapshot: State) -> None:
        """Put back both."""
        self._model.load_state_dict(snapshot["model"])
        for name, value in self.stepper.optimizer_state.items():
            value._assign(tensor(snapshot["optimizer"][name]))

    def fingerprint(self) -> dict[str, Any]:
        """The order of the rows and all other randomness follow from the seed and the step."""
        recipe = self._recipe
        weights = self._model.state_dict()
        return {
            **{f"model's {name}": str(value._node.type) for name, value in weights.items()},
            "optimizer": type(recipe.optimizer).__name__,
            "optimizer's number of tensors": len(self.stepper.optimizer_state),
            "batch size": min(recipe.batch_size, self.stepper.rows),
            "number of batches in a step": recipe.accumulate,
            "shuffle": recipe.shuffle,
            "seed": recipe.seed,
            "training data": self.stepper.digest(),
        }

    def state(self) -> State:
        """The epoch's losses and rates so far are there to complete its row of the history."""
        streams = self._streams
        return {
            **self.snapshot(),
            "pace": self._pace.state(self.step),
            "epoch": streams.first_step // self.steps_per_epoch,
            "losses": Tensor(streams.losses.rows(0, streams.done)),
            "rates": Tensor(streams.rates.rows(0, streams.done)),
        }

    def load_state(self, state: State) -> None:
        """Go on from the middle of an epoch, or its end."""
        self.restore(state)
        self._pace.load_state(state["pace"])
        done = self._rates_known = len(state["losses"])
        self._streams = streams = self.stepper.streams(state["epoch"], done)
        streams.losses.numpy()[:done] = state["losses"]
        streams.rates.numpy()[:done] = state["rates"]
