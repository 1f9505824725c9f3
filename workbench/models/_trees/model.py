"""What the six tree estimators share."""

import math
import numbers
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench._arguments import whole_number
from workbench._native import lib, runtime
from workbench._wording import listing, quote, unique_names
from workbench.errors import InvalidValueError, OutOfMemoryError
from workbench.frames import Frame
from workbench.models._estimator import Estimator
from workbench.models._rows import Features, Rows, named_columns
from workbench.models._targets import Classifier, Regressor
from workbench.models._trees.binning import BYTE_BINS, Binning, is_mostly_pooled, is_unordered
from workbench.models._trees.ensemble import Ensemble
from workbench.models._trees.examples import Examples
from workbench.tensors import Tensor

UNLIMITED = 2**31 - 1

# Scores and gradients in boosting, or in a forest the totals and its first trees' leaves.
_BYTES_PER_ROW_AND_CLASS = 24


def share(name: str, value: Any) -> float:
    """`value` as a float, if it is above 0 and at most 1."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) <= 1:
        raise InvalidValueError(f"{name} must be above 0 and at most 1, not {quote(value)}")
    return float(value)


def _features_per_split(wanted: Any, features: int) -> int:
    if wanted is None:
        return features
    if isinstance(wanted, numbers.Integral):
        return whole_number("max_features", wanted, most=features)
    if isinstance(wanted, numbers.Real):
        return max(1, int(share("max_features", wanted) * features))
    if not isinstance(wanted, str) or wanted not in ("sqrt", "log2"):
        raise InvalidValueError(
            f'max_features must be a count, a share, "sqrt", "log2" or None, not {quote(wanted)}'
        )
    return max(1, int(math.sqrt(features) if wanted == "sqrt" else math.log2(features)))


def _require_room(rows: int, classes: int) -> None:
    """The system grants memory that it lacks, and then kills the process that uses it."""
    needed = _BYTES_PER_ROW_AND_CLASS * rows * classes
    if needed > runtime.installed_memory():
        raise OutOfMemoryError(
            f"{classes:,} classes on {rows:,} rows need about {needed / 1e9:,.0f} GB; "
            "merge the rare classes, or use a regressor"
        )


class TreeModel(Estimator):
    """A subclass is a dataclass of its parameters, among them those that are read here."""

    _is_boosted = False
    # Each split of categories keeps a bit for each, and unpruned trees have very many splits.
    _max_categories = 254
    _ensemble: Ensemble

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the training loss that the splits took away."""
        self._require_fit()
        return self._ensemble.importances()

    def contributions(self, X: Any) -> pd.DataFrame:
        """How much each column moves each row's score from the baseline: exact Shapley values.

        Returns
        -------
        pandas.DataFrame
            A column for each feature and then ``baseline``, which add up to the prediction. For a
            classifier that is the later class's probability, or in boosting its log-odds. With more
            than two classes there is such a table for each, as in ``result[label]``.

        Examples
        --------
        >>> table = {"size": [1, 1, 2, 2], "colour": ["red", "blue", "red", "blue"]}
        >>> model = wb.models.TreeRegressor().fit(table, [10, 12, 30, 32])
        >>> model.contributions({"size": [2], "colour": ["red"]}).round(9)
           size  colour  baseline
        0  10.0    -1.0      21.0
        """
        features = self._read(X)
        parts = self._ensemble.contributions(features)
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        columns = pd.Index(unique_names([*names, "baseline"]))
        if parts.shape[1] > 1:
            columns = pd.MultiIndex.from_product([self.classes_, columns])
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(parts.reshape(len(parts), len(columns)), index, columns, copy=False)

    def _class_count(self) -> int:
        return len(getattr(self, "classes_", ()))

    def _limits(self) -> dict[str, Any]:
        """The fields of a `wb_tree_rules` that follow from the shared parameters."""
        leaves, depth = self.max_leaves, self.max_depth
        return {
            "max_leaves": UNLIMITED
            if leaves is None
            else whole_number("max_leaves", leaves, least=2),
            "max_depth": UNLIMITED if depth is None else whole_number("max_depth", depth),
            "min_rows": whole_number("min_samples_leaf", self.min_samples_leaf),
            "features_per_split": _features_per_split(self.max_features, self.n_features_in_),
        }

    def _begin(self, rows: Rows) -> Examples:
        """Set up the ensemble: a new one, or on a warm start a copy to add to."""
        rows, classes = rows.with_weight(), self._class_count()
        _require_room(len(rows), classes)
        if self._is_warm():
            self._ensemble = replace(self._ensemble, trees=self._ensemble.trees[:])
            return Examples(rows, self._ensemble.binning, classes)
        max_bins = whole_number("max_bins", self.max_bins, least=2, most=lib.WB_MAX_BINS)
        categorical = named_columns("categorical", self.categorical, rows.features.names)
        binning = Binning.find(rows.features, categorical, max_bins, self._max_categories)
        examples = Examples(rows, binning, classes)
        baseline = examples.average()
        if self._is_boosted and classes:
            # A class whose rows all weigh nothing is very unlikely, but its log-odds stay finite.
            logs = [math.log(max(each, 1e-15)) for each in baseline]
            baseline = np.array([logs[1] - logs[0]] if classes == 2 else logs)
        elif classes == 2:
            baseline = baseline[1:]
        self._ensemble = Ensemble(binning, baseline, self._is_boosted, self._seed())
        return examples

    def _pooling_notes(self, features: Frame) -> list[str]:
        """On the columns of which these trees would learn little, whatever they have to tell."""
        categorical = named_columns("categorical", self.categorical, features.columns)
        return [
            f"Most rows of {quote(name)} are in categories too rare for trees to tell apart, so "
            'those count as one. model="linear" can use them; if they are subjects, split by group.'
            for name, column in features._columns.items()
            if (name in categorical or is_unordered(column._type))
            and is_mostly_pooled(column, self._max_categories)
        ]

    def _scan_notes(self) -> list[str]:
        pairs = zip(self._inputs, self._ensemble.binning.cuts, strict=True)
        full = [n for n, cut in pairs if cut.edges is None and cut.fields()[1] == BYTE_BINS]
        if not full or self.max_bins > BYTE_BINS or self._max_categories < BYTE_BINS:
            return []
        return [
            f"To fit a byte, only the {BYTE_BINS - 1} commonest values are told apart in "
            f"{listing(full)}. With max_bins={BYTE_BINS + 1}, a cell takes two and keeps them all."
        ]

    def _after_load(self) -> None:
        if not self.__sklearn_is_fitted__():
            return
        ensemble, classes = self._ensemble, self._class_count()
        if not (
            isinstance(ensemble, Ensemble)
            and ensemble.is_boosted == self._is_boosted
            and ensemble.outputs == (classes if classes > 2 else 1)
            and len(ensemble.binning)
            == len(self._types)
            == len(self._inputs)
            == self.n_features_in_
        ):
            raise InvalidValueError("its trees do not match its columns and classes")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class ClassifyingTrees(Classifier, TreeModel):
    """Trees whose scores become probabilities."""

    def _probabilities(self, features: Features) -> Tensor:
        ensemble = self._ensemble
        return ensemble.probabilities_from(ensemble.scores(features))


class RegressingTrees(Regressor, TreeModel):
    """Trees whose one score is the prediction."""

    def _values(self, features: Features) -> Tensor:
        return self._ensemble.scores(features).reshape(len(features))
