"""Target encoding as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from workbench._arguments import one_of, real_number, whole_number
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Feature, as_column, deal, factorize
from workbench.preprocessing._encoder import Encoder, as_matrix
from workbench.preprocessing._target_means import EMPIRICAL_BAYES, Folds, TargetMeans, outcomes_of
from workbench.stats._describe import summarize
from workbench.stats._tasks import infer_task


class TargetEncoder(Encoder):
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
        encoded = self._fit(X, y, cross_fit=True)
        return as_matrix([Feature(column) for column in encoded], len(encoded[0]))

    def _features(self, name: str, column: Column) -> list[Feature]:
        return [Feature(values) for values in self._means[name].apply(column)]

    def _names(self, name: str, label: str) -> list[str]:
        if self.classes_ is None or len(self.classes_) == 2:
            return [label]
        return [f"{label}_{value}" for value in self.classes_]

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
        frame = self._begin_fit(X)
        if y is None:
            raise InvalidValueError(
                "TargetEncoder requires y to be passed, but the target y is None"
            )
        y = np.ravel(y) if getattr(y, "shape", ())[1:] == (1,) or not isinstance(y, Iterable) else y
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
        self._end_fit(X, {name: means.categories for name, means in self._means.items()})
        tables = [table for means in self._means.values() for table in means.encodings]
        priors = np.array([table[-1] for table in tables[: len(outcomes)]])
        self.target_mean_ = priors if len(priors) > 1 else float(priors[0])
        self.encodings_ = [table[:-2] for table in tables]
        return [column for _, encoded in fitted.values() for column in encoded]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
