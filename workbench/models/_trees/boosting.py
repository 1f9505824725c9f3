"""Gradient boosting."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._arguments import real_number, whole_number
from workbench._native import Handle, ffi, lib
from workbench.models._rounds import RoundsEstimator
from workbench.models._rows import Rows
from workbench.models._trees.ensemble import Ensemble, add_trees
from workbench.models._trees.examples import Examples
from workbench.models._trees.learner import TreeLearner
from workbench.models._trees.model import ClassifyingTrees, RegressingTrees, TreeModel, share
from workbench.models._trees.packing import new_tree
from workbench.storing import storable
from workbench.tensors import Tensor
from workbench.training import State

# Choosing among all groupings of many categories overfits, unless it is held back this much.
_CATEGORY_RULES = {
    "category_min_rows": 10,
    "category_smoothing": 20.0,
    "category_l2": 10.0,
    "group_size": 12,
    "group_min_rows": 100,
}


class _BoostingLearner(TreeLearner):
    has_learning_rate = True

    def __init__(
        self,
        ensemble: Ensemble,
        training: Examples,
        validation: Rows | None,
        rounds: int,
        rules: dict[str, Any],
        *,
        rate: float,
        subsample: float,
    ) -> None:
        settings = rules | {"subsample": subsample}
        super().__init__(ensemble, training, validation, rounds, settings)
        self._rate = self._used_rate = rate
        self._scores = np.empty((len(training), ensemble.outputs))
        out = ffi.new("wb_booster **")
        arguments = ([rules], subsample, ensemble.seed, native.pointer(self._scores), out)
        try:
            native.call(lib.wb_booster_create, training.handle, *arguments)
        finally:
            self._booster = ffi.gc(out[0], lib.wb_booster_release)

    def _measure(self) -> float:
        loss = ffi.new("double *")
        native.call(lib.wb_booster_measure, self._booster, loss)
        return float(loss[0])

    def _catch_up(self) -> None:
        self._scores[:] = self._ensemble.baseline
        add_trees(self._ensemble.trees, self._training.bins, self._scores)
        self._measure()

    def _grow(self) -> tuple[list[Handle], float]:
        trees = [new_tree() for _ in range(self._ensemble.outputs)]
        native.call(lib.wb_booster_grow, self._booster, self._ensemble.rounds, self._rate, trees)
        self._used_rate = self._rate
        return trees, self._measure()

    def _validation_loss(
        self, examples: Examples, scores: Tensor, rated: dict[str, float]
    ) -> float:
        return rated["log_loss"] if examples.classes else rated["rmse"] * rated["rmse"]

    def progress(self) -> dict[str, float]:
        return {"learning_rate": self._used_rate, **super().progress()}

    def set_learning_rate(self, rate: float) -> None:
        self._rate = rate

    def retire(self) -> None:
        del self._booster, self._scores
        super().retire()

    def state(self) -> State:
        return super().state() | {"rates": [self._rate, self._used_rate]}

    def load_state(self, state: State) -> None:
        super().load_state(state)
        self._rate, self._used_rate = state["rates"]


@dataclass(eq=False, repr=False)
class _Boosting(TreeModel, RoundsEstimator):
    n_estimators: int = 100
    learning_rate: float = 0.1
    max_leaves: int | None = 31
    random_state: Any = 0
    _: KW_ONLY
    max_depth: int | None = None
    min_samples_leaf: int = 20
    min_weight_leaf: float = 1e-3
    min_gain: float = 0.0
    l1_regularization: float = 0.0
    l2_regularization: float = 0.0
    subsample: float = 1.0
    max_features: float | str | None = None
    max_bins: int = 255
    categorical: Any = None
    early_stopping: bool = False
    validation_fraction: float = 0.1
    patience: int = 10
    warm_start: bool = False

    _is_boosted = _takes_scans = True
    _max_categories = 16_384

    @property
    def n_estimators_(self) -> int:
        """How many rounds the model has, which early stopping can make fewer than were asked."""
        self._require_fit()
        return self._ensemble.rounds

    def _learner(self, training: Rows, validation: Rows | None) -> _BoostingLearner:
        rounds = whole_number("n_estimators", self.n_estimators)
        rate = real_number("learning_rate", self.learning_rate)
        subsample = share("subsample", self.subsample)
        rules = self._limits() | _CATEGORY_RULES
        rules["min_weight"] = real_number("min_weight_leaf", self.min_weight_leaf)
        rules["min_gain"] = real_number("min_gain", self.min_gain)
        rules["l1"] = real_number("l1_regularization", self.l1_regularization)
        rules["l2"] = real_number("l2_regularization", self.l2_regularization)
        examples = self._begin(training)
        return _BoostingLearner(
            self._ensemble, examples, validation, rounds, rules, rate=rate, subsample=subsample
        )


@storable("models.BoostingRegressor")
@dataclass(eq=False, repr=False)
class BoostingRegressor(RegressingTrees, _Boosting):
    """Gradient boosting of squared error, on any table: text and gaps need no preparation.

    The same rows and seed give the same bits, whatever the number of threads.

    Parameters
    ----------
    n_estimators : int
        Rounds of boosting.
    learning_rate : float
        How much of each tree's correction is taken.
    max_leaves : int or None
        A tree grows by its best split until it has this many.
    random_state : int, RandomState or None
        Fixes the sampling of rows and columns, and which of two equal splits is made.
    max_depth : int, optional
    min_samples_leaf : int
        The fewest rows in a leaf.
    min_weight_leaf : float
        The least that a leaf's rows may sum to in weight times the loss's second derivative.
    min_gain : float
        The least that a split must take off the summed squared error, or off twice the log loss.
    l1_regularization, l2_regularization : float
        Penalties on the leaves' values.
    subsample : float
        The share of the rows that each round sees.
    max_features : int, float, "sqrt" or "log2", optional
        How many of the columns, or what share, each split may choose from. By default, all.
    max_bins : int
        How many ranges a column of numbers is cut into, up to 65,535.
    categorical : list of str or int, optional
        Columns of numbers to take as categories, as text and pandas categoricals always are.
    early_stopping : bool
        Keep the round with the least validation loss, and stop `patience` rounds after it. Unless
        `fit` is given validation rows, a `validation_fraction` of the rows is held out for that.
    validation_fraction : float
    patience : int
    warm_start : bool
        Whether `fit` keeps the trees that it has, and adds more up to `n_estimators`.

    Attributes
    ----------
    feature_importances_ : array
    n_estimators_ : int
    history_ : pandas.DataFrame
        The losses after each round of the last `fit`.

    Examples
    --------
    >>> penguins = wb.datasets.penguins().drop_missing("body_mass_g")
    >>> X, y = penguins.drop("body_mass_g"), penguins["body_mass_g"]
    >>> model = wb.models.BoostingRegressor(50).fit(X, y)
    >>> round(model.score(X, y), 1), X.columns[model.feature_importances_.argmax()]
    (0.9, 'species')
    >>> model.predict(X.head(2)).round(-3)
    array([4000., 4000.])
    """


@storable("models.BoostingClassifier")
@dataclass(eq=False, repr=False)
class BoostingClassifier(ClassifyingTrees, _Boosting):
    """Gradient boosting of log loss, on any table: text and gaps need no preparation.

    With more than two classes, a round grows a tree for each. It has the parameters and attributes
    of `BoostingRegressor`, and these.

    Parameters
    ----------
    class_weight : dict or "balanced", optional
        A factor on the weight of each label's rows. "balanced" makes all classes weigh the same.

    Attributes
    ----------
    classes_ : array
        The labels, sorted.

    Examples
    --------
    >>> penguins = wb.datasets.penguins()
    >>> X, y = penguins.drop("species"), penguins["species"]
    >>> run = wb.models.BoostingClassifier(early_stopping=True).start(X, y).wait()
    >>> run.metrics["accuracy"] > 0.9, run.model.predict(X.head(2))
    (True, array(['Adelie', 'Adelie'], dtype=object))
    >>> model = wb.models.BoostingClassifier(20).fit(X, y)
    >>> model.n_estimators_, model.decision_function(X).shape
    (20, (344, 3))
    >>> model.predict_proba(X.head(1)).round(1), model.predict_log_proba(X).shape
    (array([[1., 0., 0.]]), (344, 3))
    """

    _: KW_ONLY
    class_weight: Any = None

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The log-odds of the later of two classes, or a column of raw scores for each of more."""
        features = self._read(X)
        scores = self._ensemble.scores(features).numpy()
        return scores[:, 0] if scores.shape[1] == 1 else scores
