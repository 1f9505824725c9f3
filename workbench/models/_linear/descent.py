"""The search for logistic regression's coefficients, as a run asks for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.ir import FLOAT32
from workbench.models._design import Design, Moments, cholesky, diagonal_of, handle
from workbench.models._linear.model import scores_of
from workbench.models._rows import Rows
from workbench.tensors import Tensor, concatenate, full, tensor, zeros
from workbench.training import Learner, State, score_classes

_REMEMBERED_STEPS = 16

# The log loss's second derivative is at most this.
_CURVATURE = 0.25

# With more columns than this, their covariance costs more than the iterations that it saves.
_MOST_DECORRELATED = 1024

# Without it the last digits come slowly, so a large table stops where scikit-learn does.
_TIGHT_TOLERANCE, _LOOSE_TOLERANCE = 1e-7, 1e-4
_MANY_VALUES = 1_000_000

_SEARCH_FIELDS = [name for name, _ in ffi.typeof("wb_search").fields]


def probabilities_from(scores: Tensor) -> Tensor:
    """One column of scores is the log-odds of the second of two classes."""
    if scores.shape[1] > 1:
        return scores.softmax()
    return concatenate([-scores, scores], axis=1).sigmoid()


@dataclass(frozen=True)
class Goal:
    """The mean log loss of `rows`, plus `penalty / 2` times the squared coefficients."""

    rows: Rows
    moments: Moments
    penalty: float
    has_intercept: bool
    tolerance: float | None

    @property
    def _can_decorrelate(self) -> bool:
        rows, columns = self.rows.features.matrix.shape
        return columns < min(rows, _MOST_DECORRELATED)

    def slope_limit(self) -> float:
        """The tolerance, in the terms of `scales`."""
        is_slow = not self._can_decorrelate and self.rows.features.matrix.size > _MANY_VALUES
        default = _LOOSE_TOLERANCE if is_slow else _TIGHT_TOLERANCE
        return (default if self.tolerance is None else self.tolerance) / math.sqrt(_CURVATURE)

    @cached_property
    def _covariance(self) -> Tensor | None:
        """Roughly, and never singular: what is added outweighs the rounding of float32."""
        rows, (mean, variance, weight) = self.rows, self.moments
        if not self._can_decorrelate or ((variance > 0) & (variance < 1e-30)).any():
            return None
        roots = None if rows.weights is None else rows.weights.sqrt()
        covariance = Design(rows.features.matrix, mean, roots).gram(FLOAT32) / weight
        diagonal = diagonal_of(covariance)
        diagonal += variance * 1e-4
        return covariance

    def factor(self, sureness: float) -> Tensor | None:
        """A guess at the curvature, by which the search sees the columns uncorrelated too.

        A model that is sure of its rows has a flatter loss, so its penalty counts that much more.
        """
        if self._covariance is None:
            return None
        guess = self._covariance * _CURVATURE
        diagonal = diagonal_of(guess)
        diagonal += self.penalty * sureness + (diagonal + self.penalty == 0)
        return cholesky(guess, zeros(len(guess)))

    def scales(self) -> Tensor:
        """They let the search see standardised columns, which leaves the minimum where it is."""
        variance = self.moments.variance
        if len(variance) >= len(self.rows):
            # Most directions then feel only the penalty, and are best left all alike.
            variance = full(len(variance), float(variance.mean()))
        curvatures = variance * _CURVATURE + self.penalty
        scales = (curvatures > 1e-300) / curvatures.clip(1e-300)
        return concatenate([scales, [self.has_intercept / _CURVATURE]])


class Descent(Learner):
    """A round is an iteration of L-BFGS on centred columns. `publish` hears of each new point."""

    round_name = "iteration"

    def __init__(
        self,
        goal: Goal,
        start: Tensor,
        validation: Rows | None,
        rounds: int,
        publish: Callable[[Tensor, Tensor, int], None],
    ) -> None:
        rows = goal.rows
        self._goal, self._validation, self._publish = goal, validation, publish
        weights = None if rows.weights is None else rows.weights * (len(rows) / goal.moments.weight)
        self._design = Design(rows.features.matrix, goal.moments.mean)
        self._held = rows.targets, weights, goal.scales()
        self._sureness = 0.0
        fields = *map(handle, self._held), ffi.NULL, goal.penalty, goal.slope_limit()
        self._problem = ffi.new("wb_logistic *", [*self._design.fields, *fields])
        self._search = ffi.new("wb_search *")
        self._memory = zeros((2 + 2 * _REMEMBERED_STEPS, *start.shape))
        self._memory[0] = start
        self._point = self._memory[0]
        self._slopes, self._levels = self._point[:, :-1], self._point[:, -1]
        self.epochs = rounds
        self.metric_names = ["loss", *("val_loss", "val_auc", "val_accuracy") * bool(validation)]
        self._announce()

    def _coefficients(self) -> tuple[Tensor, Tensor]:
        return self._slopes, self._levels - self._slopes @ self._goal.moments.mean

    def _announce(self) -> None:
        self.converged = self._search.converged
        self._publish(*self._coefficients(), self.step)

    @property
    def step(self) -> int:
        """Iterations."""
        return int(self._search.iterations)

    def advance(self, seconds: float, stop: int) -> None:
        """One iteration."""
        self._follow_curvature()
        native.call(lib.wb_logistic_step, self._problem, handle(self._memory), self._search)
        self._announce()

    def _follow_curvature(self) -> None:
        """Near zero, the loss of each output is about its curvature. Small changes are ignored."""
        search = self._search
        loss = search.loss / len(self._point) if search.is_measured else _CURVATURE
        sureness = 4.0 ** max(0, round(math.log(_CURVATURE / max(loss, 1e-30), 4)))
        if sureness != self._sureness:
            factor = self._goal.factor(sureness)
            self._problem.factor, self._factor, self._sureness = handle(factor), factor, sureness

    def progress(self) -> dict[str, float]:
        """The loss includes the penalty."""
        return {"loss": self._search.loss}

    def validate(self) -> dict[str, float]:
        """The `val_` columns of the history."""
        if (rows := self._validation) is None:
            return {}
        assert rows.targets is not None
        shares = probabilities_from(scores_of(rows.features, *self._coefficients()))
        scores = score_classes(shares, rows.targets, rows.weights)
        scores["loss"] = scores["log_loss"]
        return {name: scores[name.removeprefix("val_")] for name in self.metric_names[1:]}

    def snapshot(self) -> State:
        """The point alone."""
        return {"point": self._point.copy()}

    def restore(self, snapshot: State) -> None:
        """The search starts afresh from there."""
        self._memory[0] = tensor(snapshot["point"])
        self._search[0] = {"iterations": self.step, "pairs": 0, "is_measured": 0, "converged": 0}
        self._announce()

    def fingerprint(self) -> dict[str, Any]:
        """All but the number of rounds and the tolerance."""
        goal = self._goal
        settings = {"penalty": goal.penalty, "fit_intercept": goal.has_intercept}
        return settings | {"training data": goal.rows.digest()}

    def state(self) -> State:
        """The remembered steps too."""
        search = {name: getattr(self._search, name) for name in _SEARCH_FIELDS}
        return {"memory": self._memory, "search": search}

    def load_state(self, state: State) -> None:
        """See `state`."""
        self._memory[...] = tensor(state["memory"])
        self._search[0] = state["search"]
        self._announce()
