"""Random forests."""

import time
from collections import deque
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from workbench import _native as native
from workbench._arguments import real_number, whole_number
from workbench._native import Handle, ffi, lib, runtime
from workbench.errors import InvalidValueError
from workbench.models._rounds import RoundsEstimator
from workbench.models._rows import Rows
from workbench.models._trees.ensemble import Ensemble
from workbench.models._trees.examples import Examples
from workbench.models._trees.learner import TreeLearner
from workbench.models._trees.model import (
    UNLIMITED,
    ClassifyingTrees,
    RegressingTrees,
    TreeModel,
    share,
)
from workbench.models._trees.packing import new_tree
from workbench.storing import storable
from workbench.tensors import Tensor

# Threads wait for each other at the end of a batch, and a request to stop waits for that end.
_BATCH_SECONDS = 0.15


def lightest_leaf(fraction: Any, rows: Rows, subsample: float = 1.0) -> dict[str, float]:
    """The rule that `min_weight_fraction_leaf` stands for."""
    total = len(rows) if rows.weights is None else float(rows.weights.sum())
    fraction = real_number("min_weight_fraction_leaf", fraction, below=1)
    return {"min_weight": fraction * subsample * total if fraction else 0.0}


class Nursery:
    """Grows the independent trees of one ensemble. At a `sample_rate` of 0, each sees every row."""

    def __init__(
        self, examples: Examples, limits: dict[str, Any], sample_rate: float, seed: int
    ) -> None:
        self._examples = examples
        rules = limits | {"group_size": UNLIMITED}
        self.handle = ffi.new("wb_forest *", [examples.handle[0], rules, sample_rate, seed])

    def grow(self, first: int, count: int) -> list[Handle]:
        """The trees with these numbers, in parallel."""
        trees = [new_tree() for _ in range(count)]
        native.call(lib.wb_forest_grow, self.handle, first, count, trees)
        return trees


def _squared_error(examples: Examples, totals: Any, votes: Any = None) -> float:
    loss, counts = ffi.new("double *"), ffi.NULL if votes is None else native.pointer(votes)
    native.call(lib.wb_forest_measure, examples.handle, native.pointer(totals), counts, loss)
    return float(loss[0])


class _ForestLearner(TreeLearner):
    """Trees are grown in batches ahead of their rounds. A tree does not depend on its batch."""

    def __init__(
        self,
        ensemble: Ensemble,
        training: Examples,
        validation: Rows | None,
        rounds: int,
        limits: dict[str, Any],
        sample_rate: float,
    ) -> None:
        settings = limits | {"subsample": sample_rate}
        super().__init__(ensemble, training, validation, rounds, settings)
        self._nursery = Nursery(training, limits, sample_rate, ensemble.seed)
        self._waiting: deque[Handle] = deque()
        self._batch = 1

    def _vote(self, number: int, tree: Handle) -> None:
        arrays = native.pointer(self._totals), native.pointer(self._votes)
        native.call(lib.wb_forest_vote, self._nursery.handle, number, tree, *arrays)

    def _catch_up(self) -> None:
        self._waiting.clear()
        self._totals = self._ensemble.starting_totals(len(self._training))
        self._votes = np.zeros(len(self._training))
        for number, tree in enumerate(self._ensemble.trees):
            self._vote(number, tree)

    def _grow(self) -> tuple[list[Handle], float]:
        number = self._ensemble.rounds
        if not self._waiting:
            count = max(1, min(self._batch * runtime.threads(), self.epochs - self.step))
            began = time.monotonic()
            self._waiting.extend(self._nursery.grow(number, count))
            self._batch *= 2 if time.monotonic() - began < _BATCH_SECONDS / 2 else 1
        tree = self._waiting.popleft()
        self._vote(number, tree)
        loss = _squared_error(self._training, self._totals, self._votes)
        if not self._votes.any():
            # The first trees of a tiny table may have left no row out.
            loss = _squared_error(
                self._training, np.full_like(self._totals, self._ensemble.baseline)
            )
        return [tree], loss

    def _validation_loss(
        self, examples: Examples, scores: Tensor, rated: dict[str, float]
    ) -> float:
        return _squared_error(examples, scores.numpy())

    def retire(self) -> None:
        del self._nursery
        self._totals = self._votes = np.empty(0)
        super().retire()


@dataclass(eq=False, repr=False)
class _Forest(TreeModel, RoundsEstimator):
    n_estimators: int = 100
    _: KW_ONLY
    max_features: float | str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    bootstrap: bool = True
    subsample: float = 1.0
    max_bins: int = 1024
    categorical: Any = None
    warm_start: bool = False
    random_state: Any = 0

    _takes_scans = True

    def _learner(self, training: Rows, validation: Rows | None) -> _ForestLearner:
        rounds = whole_number("n_estimators", self.n_estimators)
        rate = share("subsample", self.subsample)
        if rate < 1 and not self.bootstrap:
            raise InvalidValueError(f"subsample={rate:g} needs bootstrap=True")
        limits = self._limits() | lightest_leaf(self.min_weight_fraction_leaf, training, rate)
        examples = self._begin(training)
        sample_rate = rate if self.bootstrap else 0.0
        return _ForestLearner(self._ensemble, examples, validation, rounds, limits, sample_rate)


@storable("models.ForestRegressor")
@dataclass(eq=False, repr=False)
class ForestRegressor(RegressingTrees, _Forest):
    """The mean of many deep trees, on any table: text and gaps need no preparation.

    Parameters
    ----------
    n_estimators : int
        How many trees.
    max_features : int, float, "sqrt" or "log2", optional
        How many of the columns, or what share, each split may choose from. By default, all.
    max_depth, max_leaves : int, optional
        By default a tree grows until its leaves are pure.
    min_samples_leaf : int
        The fewest different rows in a leaf.
    min_weight_fraction_leaf : float
        The least share of all the rows' weight in a leaf.
    bootstrap : bool
        Whether each tree draws its own rows, with replacement.
    subsample : float
        How many it draws on average, as a share of the table's.
    max_bins : int
        How many ranges a column of numbers is cut into, up to 65,535.
    categorical : list of str or int, optional
        Columns of numbers to take as categories, as text and pandas categoricals always are.
    warm_start : bool
        Whether `fit` keeps the trees that it has, and adds more up to `n_estimators`.
    random_state : int, RandomState or None

    Attributes
    ----------
    feature_importances_ : array
    history_ : pandas.DataFrame
        A row for each tree of the last `fit`. Its ``loss`` is out of bag: the mean squared error of
        predicting each row by the trees that did not draw it.

    Examples
    --------
    >>> penguins = wb.datasets.penguins().drop_missing("body_mass_g")
    >>> X, y = penguins.drop("body_mass_g"), penguins["body_mass_g"]
    >>> model = wb.models.ForestRegressor().fit(X, y)
    >>> round(float(model.history_["loss"].iloc[-1]) ** 0.5, -2)
    300.0
    """


@storable("models.ForestClassifier")
@dataclass(eq=False, repr=False)
class ForestClassifier(ClassifyingTrees, _Forest):
    """The mean class shares of many deep trees, which split by Gini impurity.

    It has the parameters and attributes of `ForestRegressor`, and these. Its loss is the Brier
    score.

    Parameters
    ----------
    max_features : int, float, "sqrt", "log2" or None
        By default the square root of the number of columns.
    class_weight : dict or "balanced", optional
        A factor on the weight of each label's rows. "balanced" makes all classes weigh the same.

    Attributes
    ----------
    classes_ : array
        The labels, sorted.

    Examples
    --------
    >>> penguins = wb.datasets.penguins()
    >>> model = wb.models.ForestClassifier().fit(penguins.drop("species"), penguins["species"])
    >>> model.predict(penguins.head(1))
    array(['Adelie'], dtype=object)
    """

    _: KW_ONLY
    max_features: float | str | None = "sqrt"
    class_weight: Any = None
