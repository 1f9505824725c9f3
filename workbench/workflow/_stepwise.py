"""The fit of `wb.train`, taken a few rounds at a time by whoever is watching it."""

import copy
import math
import threading
from typing import Any

from workbench.errors import InvalidValueError
from workbench.evaluation import Scores
from workbench.frames import Column
from workbench.split import random
from workbench.workflow._code import Script
from workbench.workflow._estimators import make_estimator
from workbench.workflow._fitting import Fitting
from workbench.workflow._model import TableModel
from workbench.workflow._problem import Problem

MOST_ROUNDS = 5000


class Stepwise:
    """After n rounds, the model has the bits that `wb.train` gives it with ``epochs=n``.

    That holds for an estimator whose rounds do not depend on how many are planned, so one with no
    early stopping and no schedule. `history` has a row for each place where it has halted.
    """

    def __init__(self, problem: Problem, estimator: Any, seed: int) -> None:
        self.problem, self._estimator, self._seed = problem, estimator, seed
        split = random()
        self.division = problem.hold_out(split, seed)
        planned = make_estimator(
            estimator, problem.is_classification, problem.shape, MOST_ROUNDS, seed
        )
        self._fitting = Fitting(problem, planned, split, self.division.kept, seed)
        self._learner = self._fitting.learner
        self._training = threading.Lock()
        self.round_name = self._learner.round_name
        self.notes = self._fitting.notes
        self.baseline = problem.target.baseline(*map(problem.actual, self.division))
        self.history: list[Scores] = []
        self._measure(0)

    @property
    def rounds(self) -> int:
        """How many have been trained and scored."""
        return int(self.history[-1]["round"])

    @property
    def is_over(self) -> bool:
        """Whether no more rounds can be trained."""
        return self._learner.converged or self.rounds == MOST_ROUNDS

    @property
    def live_model(self) -> TableModel:
        """The one in training, which only the thread that trains it should use."""
        return self._fitting.model

    def copy_model(self) -> TableModel:
        """The model as it is now. Any thread may ask."""
        with self._training:
            return copy.deepcopy(self.live_model)

    def advance(self, until: int) -> None:
        """Train to the end of that round, or until the model converges, and score it there."""
        learner, done = self._learner, self.rounds
        with self._training:
            while done < min(until, MOST_ROUNDS) and not learner.converged:
                done += 1
                learner.begin_epoch()
                while learner.step < (end := done * learner.steps_per_epoch):
                    learner.advance(math.inf, end)
                learner.end_epoch(learner.progress())
            if done > self.rounds:
                self._measure(done)

    def _scores(self, rows: Column) -> Scores:
        outputs = self.live_model._outputs(self.problem.features._take(rows))
        if not outputs.isfinite().all():
            raise InvalidValueError(
                "the model's outputs became NaN or infinite; choose a lower learning rate"
            )
        return self.problem.target.score(outputs, self.problem.actual(rows))

    def _measure(self, done: int) -> None:
        training, held_out = map(self._scores, self.division)
        named = {f"held_out_{name}": score for name, score in held_out.items()}
        self.history.append({"round": done, **training, **named})

    def code(self, rounds: int, preamble: str) -> str:
        """The call that trains that many rounds, on the `frame` that `preamble` leaves."""
        options = {
            "features": self.problem.features.columns,
            "model": self._estimator,
            "epochs": rounds,
            "seed": self._seed,
        }
        return Script().call(None, self.problem.name, options, preamble)
