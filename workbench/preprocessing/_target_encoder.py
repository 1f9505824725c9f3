"""Target encoding as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import sklearn.exceptions
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from workbench._arguments import one_of, real_number, whole_number
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError, WorkbenchError
from workbench.frames import Column, Feature, as_column, as_frame, deal, factorize, pack
from workbench.ir import FLOAT64
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._target_means import EMPIRICAL_BAYES, Folds, TargetMeans, outcomes_of
from workbench.preprocessing._tasks import infer_task
from workbench.stats._describe import summarize


class NotFittedError(WorkbenchError, sklearn.exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was used before `fit`."""


class TargetEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replace each category by its mean target, shrunk towards the overall mean.

    `fit_transform` is cross-fitted: each row is encoded from the other folds alone, the overall
    mean included, so its own target never leaks into its features. It therefore differs from
    ``fit(X, y).transform(X)``. Given the same folds, the results equal scikit-learn's.

    Missing is a category of its own, and an unseen category gets the overall mean. Rows of `X` and
    `y` are matched by position.

    Parameters
    ----------
    target_type : {"auto", "continuous", "binary", "multiclass"}
        "auto" decides as `wb.train` does. Multiclass gives a column for each class.
    smooth : "auto" or float
        How many rows' weight the overall mean gets. "auto" is an empirical Bayes estimate.
    cv : int, splitter or list of (train, test) positions
        A number gives shuffled folds, stratified for classes.
    random_state : int, RandomState or None
        Seeds those folds.

    Attributes
    ----------
    categories_, encodings_ : list of arrays
        The sorted categories of each input column, and the encodings of each output column.
    target_mean_ : float or array
    target_type_ : str
    classes_ : array or None

    Examples
    --------
    >>> encoder = wb.preprocessing.TargetEncoder(smooth=0)
    >>> encoder = encoder.fit({"city": ["Oslo", "Oslo", "Rome", "Rome"]}, [0, 1, 1, 1])
    >>> encoder.transform({"city": ["Oslo", "Rome", "Lima"]}).ravel()
    array([0.5 , 1.  , 0.75])
    """

    def __init__(
        self,
        *,
        target_type: str = "auto",
        smooth: str | float = "auto",
        cv: Any = 5,
        random_state: Any = 0,
    ) -> None:
        self.target_type = target_type
        self.smooth = smooth
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "TargetEncoder":
        """Learn the encodings from all rows. To encode the training rows, use `fit_transform`."""
        self._fit(X, y, cross_fit=False)
        return self

    def fit_transform(self, X: Any, y: Any) -> NDArray[np.float64]:
        """Learn the encodings, and encode each training row out of fold."""
        return _as_matrix(self._fit(X, y, cross_fit=True))

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Encode new rows. Columns are found by name, or by position in an array."""
        self._require_fit()
        frame = as_frame(X)
        if _is_positional(X) or not hasattr(self, "feature_names_in_"):
            if frame.shape[1] != self.n_features_in_:
                raise InvalidValueError(
                    f"X has {frame.shape[1]} features, but TargetEncoder is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame = as_frame(dict(zip(self._means, frame._columns.values(), strict=True)))
        columns = conform(frame, {name: m.categories._type for name, m in self._means.items()})
        return _as_matrix(
            [out for name, m in self._means.items() for out in m.apply(columns[name])]
        )

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[Any]:
        """The input names, each followed by a class where the target has more than two."""
        self._require_fit()
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        names = (
            getattr(self, "feature_names_in_", numbered)
            if input_features is None
            else input_features
        )
        if self.classes_ is not None and len(self.classes_) > 2:
            names = [f"{name}_{label}" for name in names for label in self.classes_]
        return np.array(list(names), dtype=object)

    def _require_fit(self) -> None:
        if not hasattr(self, "encodings_"):
            raise NotFittedError("this TargetEncoder is not fitted yet; call fit or fit_transform")

    def _read_target(self, target: Column) -> tuple[list[Column], Column | None]:
        """The outcomes to average, and the class codes if there are classes."""
        kind = one_of(
            "target_type", self.target_type, ("auto", "continuous", "binary", "multiclass")
        )
        (summary,) = summarize([target])
        if lacking := summary.missing + summary.infinite:
            raise InvalidValueError(f"y is missing or infinite on {counted(lacking, 'row')}")
        if kind == "continuous" or (kind == "auto" and infer_task(target, summary) == "regression"):
            if not target._type.is_numeric:
                raise InvalidTypeError(f"a continuous target needs numbers, but y is {target.type}")
            self.target_type_, self.classes_ = "continuous", None
            return [target], None
        if summary.distinct < 2 or (kind == "binary" and summary.distinct > 2):
            needed = "two classes" if kind == "binary" else "at least two classes"
            raise InvalidValueError(
                f"y needs {needed}, but it has {counted(summary.distinct, 'class')}"
            )
        classes, codes = factorize(target)
        self.classes_ = classes.to_numpy()
        self.target_type_ = "binary" if len(classes) == 2 else "multiclass"
        return outcomes_of(codes, len(classes)), codes

    def _folds(self, target: Column, strata: Column | None) -> Folds:
        rows = len(target)
        if isinstance(self.cv, int | np.integer):
            count = whole_number("cv", self.cv, least=2)
            if rows < 2:
                raise InvalidValueError("cross-fitting needs at least two rows, but X has 1 sample")
            count = min(count, rows)
            seed = int(check_random_state(self.random_state).randint(2**31))
            return Folds(deal(rows, [1 / count] * count, seed=seed, strata=strata), count)
        fold_of = np.full(rows, -1)
        splits = list(check_cv(self.cv).split(np.empty((rows, 0)), target.to_numpy()))
        for number, (_, test) in enumerate(splits):
            fold_of[test] = number
        is_partition = sum(len(test) for _, test in splits) == rows and fold_of.min() >= 0
        if not is_partition or any(len(train) + len(test) != rows for train, test in splits):
            raise InvalidValueError(
                "cv must test each row exactly once, and train on all the others"
            )
        return Folds(as_column(fold_of), len(splits))

    def _fit(self, X: Any, y: Any, *, cross_fit: bool) -> list[Column]:
        for learned in {"encodings_", "feature_names_in_"} & set(vars(self)):
            delattr(self, learned)
        frame = as_frame(X)._require_data("encode")
        target = as_column(y)
        if len(target) != len(frame):
            raise InvalidValueError(
                f"X has {counted(len(frame), 'row')}, but y has {len(target):,}"
            )
        smoothing = EMPIRICAL_BAYES if self.smooth == "auto" else real_number("smooth", self.smooth)
        outcomes, strata = self._read_target(target)
        folds = self._folds(target, strata) if cross_fit else None
        fitted = {name: TargetMeans.fit(frame[name], outcomes, smoothing, folds) for name in frame}

        self._means = {name: means for name, (means, _) in fitted.items()}
        self.n_features_in_ = frame.shape[1]
        if not _is_positional(X):
            self.feature_names_in_ = np.array(frame.columns, dtype=object)
        tables = [table for means in self._means.values() for table in means.encodings]
        priors = np.array([table[-1] for table in tables[: len(outcomes)]])
        self.target_mean_ = priors if len(priors) > 1 else float(priors[0])
        self.categories_ = [means.categories.to_numpy() for means in self._means.values()]
        self.encodings_ = [table[:-2] for table in tables]
        return [column for _, encoded in fitted.values() for column in encoded]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


def _is_positional(table: Any) -> bool:
    return isinstance(table, np.ndarray | list | tuple)


def _as_matrix(columns: list[Column]) -> NDArray[np.float64]:
    return pack([Feature(column) for column in columns], len(columns[0]), FLOAT64).numpy()
