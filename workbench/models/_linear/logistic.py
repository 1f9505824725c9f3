"""Logistic regression."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import real_number, whole_number
from workbench._warnings import warn
from workbench._wording import counted
from workbench.errors import InvalidValueError
from workbench.models._design import doubles
from workbench.models._learned import require_shapes
from workbench.models._linear.descent import Descent, Goal, probabilities_from
from workbench.models._linear.model import LinearModel
from workbench.models._rounds import RoundsEstimator
from workbench.models._rows import Features, Rows
from workbench.models._targets import Classifier
from workbench.storing import storable
from workbench.tensors import Tensor, concatenate, zeros
from workbench.training import Learner
from workbench.training._scores import class_shares


@storable("models.LogisticRegression")
@dataclass(eq=False, repr=False)
class LogisticRegression(Classifier, LinearModel, RoundsEstimator):
    """Logistic regression with an L2 penalty: binary for two classes, and multinomial for more.

    It minimises scikit-learn's objective. The search allows for the columns' scales and
    correlations, so it converges on raw units too, though the penalty still depends on them.

    Parameters
    ----------
    C : float
        The weight of the summed log loss against half the sum of the squared coefficients. With
        ``math.inf`` there is no penalty.
    fit_intercept : bool
    class_weight : dict or "balanced", optional
        A factor on the weight of each label's rows. "balanced" makes all classes weigh the same.
    max_iter : int
        The most iterations of L-BFGS. `fit` warns if they are not enough.
    tol : float, optional
        The search ends when no slope of the mean loss, on standardised columns, is above this. By
        default 1e-7, but scikit-learn's 1e-4 for over a million values in a wide table.
    warm_start : bool
        Whether `fit` starts from the coefficients that it has.

    Attributes
    ----------
    coef_ : array
        A row for each class, or one row for the later of two.
    intercept_ : array
    classes_ : array
    n_iter_ : int
    history_ : pandas.DataFrame
        The penalised loss after each iteration of the last `fit`.

    Examples
    --------
    >>> penguins = wb.datasets.penguins().drop_missing("body_mass_g")
    >>> X, y = penguins.select(["bill_length_mm", "body_mass_g"]), penguins["species"]
    >>> model = wb.models.LogisticRegression().fit(X, y)
    >>> round(model.score(X, y), 2), model.coef_.shape
    (0.96, (3, 2))
    >>> bird = X.head(1)
    >>> model.predict(bird), model.predict_proba(bird).round(1)
    (array(['Adelie'], dtype=object), array([[1., 0., 0.]]))
    >>> model.decision_function(bird).shape, model.predict_log_proba(bird).shape
    ((1, 3), (1, 3))
    """

    C: float = 1.0
    _: KW_ONLY
    fit_intercept: bool = True
    class_weight: Any = None
    max_iter: int = 1000
    tol: float | None = None
    warm_start: bool = False

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The log-odds of the later of two classes, or a column of raw scores for each of more."""
        scores = self._scores(self._read(X)).numpy()
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log of `predict_proba`, which stays finite where that rounds to zero."""
        scores = self._scores(self._read(X))
        if scores.shape[1] == 1:
            scores = concatenate([zeros(scores.shape), scores], axis=1)
        return scores.log_softmax().numpy()

    def _probabilities(self, features: Features) -> Tensor:
        return probabilities_from(self._scores(features))

    def _likeliest(self, features: Features) -> Tensor:
        scores = self._scores(features)
        return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype("int64")

    def _learner(self, training: Rows, validation: Rows | None) -> Descent:
        rounds = whole_number("max_iter", self.max_iter)
        tolerance = None if self.tol is None else real_number("tol", self.tol)
        strength = math.inf if math.inf == self.C else real_number("C", self.C)
        if strength == 0:
            raise InvalidValueError("C must be above 0, not 0; a small C is a strong penalty")
        rows = training.with_weight()
        moments = self._survey(rows)
        goal = Goal(rows, moments, 1 / strength / moments.weight, self.fit_intercept, tolerance)
        return Descent(goal, self._start(goal), validation, rounds, self._publish)

    def _start(self, goal: Goal) -> Tensor:
        """Unless the start is warm, the best point with no slopes."""
        if self._is_warm():
            slopes = doubles(self.coef_)
            levels = doubles(self.intercept_) + slopes @ goal.moments.mean
        else:
            assert goal.rows.targets is not None
            shares = class_shares(goal.rows.targets, len(self.classes_), goal.rows.weights)
            # A class whose rows all weigh nothing is very unlikely, but its log-odds stay finite.
            logs = shares.clip(1e-15).log()
            levels = logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()
            slopes = zeros((len(levels), self.n_features_in_))
        return concatenate([slopes, levels[:, None] * goal.has_intercept], axis=1)

    def _publish(self, slopes: Tensor, intercepts: Tensor, iterations: int) -> None:
        self.coef_, self.intercept_ = slopes.numpy().copy(), intercepts.numpy().copy()
        self.n_iter_ = iterations

    def _review(self, learner: Learner, rounds: int) -> None:
        if rounds == learner.epochs and not learner.converged:
            done = counted(rounds, "iteration")
            warn(f"the search has not converged after {done}; raise max_iter or tol, or lower C")

    def _after_load(self) -> None:
        if self.__sklearn_is_fitted__():
            outputs = len(self.classes_) if len(self.classes_) > 2 else 1
            require_shapes(self, coef_=(outputs, self.n_features_in_), intercept_=(outputs,))
