"""One decision tree."""

from dataclasses import dataclass
from typing import Any

from workbench.models._rows import Rows
from workbench.models._trees.forest import Nursery, lightest_leaf
from workbench.models._trees.model import ClassifyingTrees, RegressingTrees, TreeModel
from workbench.storing import storable


@dataclass(eq=False, repr=False, kw_only=True)
class _Tree(TreeModel):
    max_depth: int | None = None
    max_leaves: int | None = None
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: float | str | None = None
    max_bins: int = 1024
    categorical: Any = None
    random_state: Any = 0

    @property
    def depth_(self) -> int:
        """The most splits between the root and a leaf."""
        self._require_fit()
        return int(self._ensemble.trees[0].depth)

    @property
    def n_leaves_(self) -> int:
        """How many leaves the tree has."""
        self._require_fit()
        return int(self._ensemble.trees[0].node_count + 1) // 2

    def _fit(self, rows: Rows) -> None:
        limits = self._limits() | lightest_leaf(self.min_weight_fraction_leaf, rows)
        examples = self._begin(rows)
        self._ensemble.trees += Nursery(examples, limits, 0.0, self._ensemble.seed).grow(0, 1)


@storable("models.TreeRegressor")
@dataclass(eq=False, repr=False, kw_only=True)
class TreeRegressor(RegressingTrees, _Tree):
    """A tree whose leaves hold means, on any table: text and gaps need no preparation.

    Parameters
    ----------
    max_depth, max_leaves : int, optional
        By default the tree grows until its leaves are pure. With `max_leaves`, it makes the best
        splits first.
    min_samples_leaf : int
        The fewest rows in a leaf.
    min_weight_fraction_leaf : float
        The least share of all the rows' weight in a leaf.
    max_features : int, float, "sqrt" or "log2", optional
        How many of the columns, or what share, each split may choose from. By default, all.
    max_bins : int
        How many ranges a column of numbers is cut into, up to 65,535.
    categorical : list of str or int, optional
        Columns of numbers to take as categories, as text and pandas categoricals always are.
    random_state : int, RandomState or None
        Fixes the sampling of columns, and which of two equal splits is made.

    Attributes
    ----------
    feature_importances_ : array
    depth_, n_leaves_ : int

    Examples
    --------
    >>> model = wb.models.TreeRegressor(max_depth=1).fit({"x": [1, 2, 8, None]}, [0, 2, 10, 12])
    >>> model.predict({"x": [4, 6, None]})
    array([ 1., 11., 11.])
    """


@storable("models.TreeClassifier")
@dataclass(eq=False, repr=False, kw_only=True)
class TreeClassifier(ClassifyingTrees, _Tree):
    """A tree whose leaves hold class shares, and which splits by Gini impurity.

    It has the parameters and attributes of `TreeRegressor`, and these.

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
    >>> table = {"sky": ["clear", "rain", "snow", "clear"]}
    >>> model = wb.models.TreeClassifier().fit(table, ["walk", "bus", "bus", "walk"])
    >>> model.predict({"sky": ["snow"]}), model.n_leaves_
    (array(['bus'], dtype=object), 2)
    >>> model.depth_
    1
    """

    class_weight: Any = None
