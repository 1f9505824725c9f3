"""A target as target encoding needs it: what to average, and the folds to average it in."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from workbench._arguments import one_of, whole_number
from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, as_column, deal, factorize
from workbench.preprocessing._target_means import Folds, outcomes_of
from workbench.stats._summary import Summary, summarize
from workbench.stats._tasks import infer_task

TARGET_TYPES = ("auto", "continuous", "binary", "multiclass")


class Outcomes(NamedTuple):
    """A target, the columns to average, and its sorted classes if it has any."""

    target: Column
    columns: list[Column]
    classes: Column | None

    @classmethod
    def read(cls, y: Any, rows: int, kind: str) -> "Outcomes":
        """`kind` is one of `TARGET_TYPES`."""
        target = _as_target(y, rows)
        return cls.of(target, summarize([target])[0], kind)

    @classmethod
    def of(cls, target: Column, summary: Summary, kind: str) -> "Outcomes":
        """For a scan, `target` is only the distinct values, and `summary` is of every row."""
        one_of("target_type", kind, TARGET_TYPES)
        if lacking := summary.missing + summary.infinite:
            raise InvalidValueError(f"y is missing or infinite on {counted(lacking, 'row')}")
        if kind == "continuous" or (kind == "auto" and infer_task(target, summary) == "regression"):
            if not target._type.is_numeric:
                raise InvalidTypeError(f"a continuous target needs numbers, but y is {target.type}")
            return cls(target, [target], None)
        if summary.distinct < 2 or (kind == "binary" and summary.distinct > 2):
            needed = "two classes" if kind == "binary" else "at least two classes"
            raise InvalidValueError(
                f"y needs {needed}, but it has {counted(summary.distinct, 'class')}"
            )
        classes, codes = factorize(target)
        return cls(target, outcomes_of(codes, len(classes)), classes)

    @property
    def kind(self) -> str:
        """The target's type, by scikit-learn's name for it."""
        if self.classes is None:
            return "continuous"
        return "binary" if len(self.classes) == 2 else "multiclass"

    @property
    def endings(self) -> list[str]:
        """What tells the names of a column's encodings apart."""
        if self.classes is None or len(self.classes) == 2:
            return [""]
        return [f"_{value}" for value in self.classes.to_numpy()]

    def folds(self, cv: Any, random_state: Any) -> Folds:
        """`cv` is a number of folds, a splitter, a list of splits, or the folds themselves."""
        if isinstance(cv, Folds):
            return cv
        rows = len(self.target)
        if isinstance(cv, int | np.integer):
            count = whole_number("cv", cv, least=2)
            if rows < 2:
                raise InvalidValueError("cross-fitting needs at least two rows, but X has 1 sample")
            count = min(count, rows)
            if not isinstance(random_state, np.random.RandomState | None):
                whole_number("random_state", random_state, least=0, most=2**32 - 1)
            seed = int(check_random_state(random_state).randint(2**31))
            strata = None if self.classes is None else self.target
            return Folds(deal(rows, [1 / count] * count, seed=seed, strata=strata), count)
        if isinstance(cv, str) or not (
            cv is None or hasattr(cv, "split") or isinstance(cv, Iterable)
        ):
            raise InvalidTypeError(
                f"cv must be a whole number, a splitter or a list of splits, not {quote(cv)}"
            )
        fold_of = np.full(rows, -1)
        splits = list(check_cv(cv).split(np.empty((rows, 0)), self.target.to_numpy()))
        for number, (_, test) in enumerate(splits):
            fold_of[test] = number
        is_partition = sum(len(test) for _, test in splits) == rows and fold_of.min() >= 0
        if not is_partition or any(len(train) + len(test) != rows for train, test in splits):
            raise InvalidValueError(
                "cv must test each row exactly once, and train on all the others"
            )
        return Folds(as_column(fold_of), len(splits))


def _as_target(y: Any, rows: int) -> Column:
    if y is None:
        raise InvalidValueError("target encoding requires y to be passed, but the target y is None")
    if getattr(y, "shape", ())[1:] == (1,) or not isinstance(y, Iterable):
        y = np.asarray(y).ravel()
    target = as_column(y)
    if len(target) != rows:
        raise InvalidValueError(f"X has {counted(rows, 'row')}, but y has {len(target):,}")
    return target
