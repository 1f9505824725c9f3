"""Adding rounds of trees to an ensemble, as a run asks for them."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._native import Handle
from workbench.errors import InvalidValueError
from workbench.ir import INT64
from workbench.models._rows import Rows
from workbench.models._trees.ensemble import Ensemble, add_trees
from workbench.models._trees.examples import Examples
from workbench.models._trees.packing import pack
from workbench.tensors import Tensor
from workbench.training import Learner, State, score_classes, score_values


def rounds_left(wanted: int, ensemble: Ensemble) -> int:
    """How many rounds a fit has to add, which is all of them unless it is a warm start."""
    if wanted < ensemble.rounds:
        raise InvalidValueError(
            f"a warm start cannot go back from {ensemble.rounds:,} to n_estimators={wanted:,}; "
            "raise n_estimators, or set warm_start=False"
        )
    return wanted - ensemble.rounds


class _Validation:
    """Held-out rows, whose scores follow the ensemble tree by tree."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.labels = examples.targets.astype(INT64) if examples.classes else None
        self.names = ["auc", "accuracy"] if examples.classes else ["rmse", "mae", "r2"]
        self._totals: NDArray[np.float64] = np.empty(0)
        self._added = 0

    def forget(self) -> None:
        self._added = 0

    def scores(self, ensemble: Ensemble) -> Tensor:
        added, self._added = self._added, 0
        if added == 0:
            self._totals = ensemble.starting_totals(len(self.examples))
        add_trees(ensemble.trees[added:], self.examples.bins, self._totals)
        self._added = len(ensemble.trees)
        return ensemble.scores_from(self._totals, self._added)


class TreeLearner(Learner):
    """A step is a round. The trees are the whole state: all else is worked out again from them."""

    def __init__(
        self,
        ensemble: Ensemble,
        training: Examples,
        validation: Rows | None,
        rounds: int,
        settings: dict[str, Any],
    ) -> None:
        self._ensemble = ensemble
        self._training = training
        self._validation = None
        if validation is not None:
            self._validation = _Validation(Examples(validation, ensemble.binning, training.classes))
        self._settings = settings
        self._step = 0
        self._loss = math.nan
        self._is_current = False

        self.epochs = rounds_left(rounds, ensemble)
        self.round_name = "tree" if ensemble.trees_per_round == 1 else "round"
        names = ["loss", *self._validation.names] if self._validation else []
        self.metric_names = ["loss", *(f"val_{name}" for name in names)]

    @abstractmethod
    def _catch_up(self) -> None:
        """Work out, from the ensemble's trees, what the next round builds on."""

    @abstractmethod
    def _grow(self) -> tuple[list[Handle], float]:
        """The next round's trees, and the loss with them."""

    @abstractmethod
    def _validation_loss(
        self, examples: Examples, scores: Tensor, rated: dict[str, float]
    ) -> float:
        """The same measure as the training loss."""

    @property
    def step(self) -> int:
        """Rounds grown, any that were dropped again included."""
        return self._step

    def advance(self, seconds: float, stop: int) -> None:
        """One round."""
        was_current, self._is_current = self._is_current, False
        if not was_current:
            self._catch_up()
        trees, self._loss = self._grow()
        self._ensemble.trees += trees
        self._step += 1
        self._is_current = True

    def progress(self) -> dict[str, float]:
        """The loss after the last round."""
        return {"loss": self._loss}

    def validate(self) -> dict[str, float]:
        """The `val_` columns of the history."""
        if not self._validation:
            return {}
        examples, labels = self._validation.examples, self._validation.labels
        scores = self._validation.scores(self._ensemble)
        if labels is None:
            rated = score_values(scores, examples.targets, examples.weights)
        else:
            shares = self._ensemble.probabilities_from(scores)
            rated = score_classes(shares, labels, examples.weights)
        rated["loss"] = self._validation_loss(examples, scores, rated)
        return {name: rated[name.removeprefix("val_")] for name in self.metric_names[1:]}

    def retire(self) -> None:
        """The binned rows go."""
        del self._training

    def snapshot(self) -> State:
        """Trees are only ever added, so their number is enough."""
        return {"trees": len(self._ensemble.trees)}

    def restore(self, snapshot: State) -> None:
        """Drop the later trees."""
        ensemble = self._ensemble
        rounds = snapshot["trees"] // ensemble.trees_per_round
        del ensemble.trees[rounds * ensemble.trees_per_round :]
        self._outdate()

    def _outdate(self) -> None:
        self._is_current = False
        if self._validation:
            self._validation.forget()

    def fingerprint(self) -> dict[str, Any]:
        """All but the number of rounds."""
        data = {"random_state": self._ensemble.seed, "training data": self._training.digest()}
        return self._settings | data

    def state(self) -> State:
        """See the class."""
        return {"trees": pack(self._ensemble.trees), "step": self._step, "loss": self._loss}

    def load_state(self, state: State) -> None:
        """See the class."""
        self._ensemble.load_trees(state["trees"])
        self._step, self._loss = state["step"], state["loss"]
        self._outdate()
