"""Rules that hold rows out several times over, for cross-validation."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from workbench._arguments import proper_share, whole_number
from workbench._wording import counted, listing, percent
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, as_column, deal, factorize, sequence
from workbench.split._splits import ByGroup, ByTime, Division, Random, Split, key_names
from workbench.split._units import spelled

_DEFAULT_FOLDS = 5
_MOST_FOLDS = 10_000


class Folds(ABC):
    """A rule for holding rows out several times. It prints as the code that makes it.

    Examples
    --------
    >>> folds = wb.split.group_folds("patient", 3)
    >>> isinstance(folds, wb.split.Folds), folds
    (True, wb.split.group_folds("patient", 3))
    """

    rule: Split
    """What has to stay together, and so how a fold's own validation rows are chosen."""

    @abstractmethod
    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> list[Division]:
        """As `Split._divide`, for each fold."""

    @abstractmethod
    def _describe(self, stratified: bool) -> str:
        """How the rows were split, to follow "Split"."""


def _require(units: int, needed: int, noun: str, folds: Folds) -> None:
    if units < needed:
        raise InvalidValueError(
            f"{folds!r} needs at least {counted(needed, noun)} with a target, "
            f"but the table has {units:,}"
        )


@dataclass(frozen=True, repr=False)
class _Dealt(Folds):
    count: int
    is_stratified: bool
    rule = Random(0.2)

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> list[Division]:
        _require(rows, self.count, "row", self)
        shares = [1 / self.count] * self.count
        parts = deal(rows, shares, seed=seed, strata=strata if self.is_stratified else None)
        return [Division.by(parts == fold) for fold in range(self.count)]

    def _describe(self, stratified: bool) -> str:
        return f"into {self.count} folds {self.rule._describe(stratified and self.is_stratified)}"

    def __repr__(self) -> str:
        return f"wb.split.{'stratified' if self.is_stratified else 'k_fold'}({self.count})"


@dataclass(frozen=True, repr=False)
class _MonteCarlo(Folds):
    count: int
    rule: Split

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> list[Division]:
        seeds = ((seed * _MOST_FOLDS + repeat) % 2**64 for repeat in range(self.count))
        return [self.rule._divide(keys, rows, strata, own) for own in seeds]

    def _describe(self, stratified: bool) -> str:
        how = self.rule._describe(stratified)
        return f"{self.count} times {how}, holding out {percent(self.rule.share)} each time"

    def __repr__(self) -> str:
        return f"wb.split.monte_carlo({self.count}, {self.rule.share})"


@dataclass(frozen=True, repr=False)
class _GroupFolds(Folds):
    count: int
    rule: ByGroup

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> list[Division]:
        units = self.rule._units(keys)
        _require(len(units.sizes), self.count, "group", self)
        parts = units.deal([1 / self.count] * self.count, strata, seed)
        return [Division.by(parts == fold) for fold in range(self.count)]

    def _describe(self, stratified: bool) -> str:
        return f"into {self.count} folds of {self.rule._groups()}"

    def __repr__(self) -> str:
        return self.rule._call("group_folds", self.count)


@dataclass(frozen=True, repr=False)
class _TimeFolds(Folds):
    count: int
    rule: ByTime

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> list[Division]:
        units, periods = self.rule._units(keys), self.count + 1
        _require(len(units.sizes), periods, "different time", self)
        parts = units.cut([1 / periods] * periods)
        return [
            Division((parts < period)._true_rows(), (parts == period)._true_rows())
            for period in range(1, periods)
        ]

    def _describe(self, stratified: bool) -> str:
        return (
            f"into {self.count + 1} periods in order of {listing(self.rule.columns)}, "
            "each after the first predicted from all those before it"
        )

    def __repr__(self) -> str:
        return f"wb.split.time_folds({spelled(self.rule.columns)}, {self.count})"


@dataclass(frozen=True, repr=False)
class _Borrowed(Folds):
    splitter: Any
    rule: Split

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> list[Division]:
        groups = self.rule._clusters(keys)
        classes = None if strata is None else factorize(strata)[1].to_numpy()
        positions = sequence(0, rows).to_numpy().reshape(rows, 1)
        try:
            pairs = list(
                self.splitter.split(
                    positions, classes, *([] if groups is None else [groups.to_numpy()])
                )
            )
        except (TypeError, ValueError) as error:
            hint = '; name the groups with wb.split.using(splitter, groups="column")'
            raise InvalidValueError(
                f"{self.splitter!r} cannot split this table: {str(error).rstrip('.')}"
                + hint * ("'groups'" in str(error))
            ) from error
        divisions = [Division(*(as_column(side, copy=True) for side in pair)) for pair in pairs]
        if not divisions:
            raise InvalidValueError(f"{self.splitter!r} gave no folds")
        if any(held_out.is_in(kept).sum() for kept, held_out in divisions):
            raise InvalidValueError(f"{self.splitter!r} puts a row on both sides of a fold")
        return divisions

    def _describe(self, stratified: bool) -> str:
        return f"by {self.splitter!r}"

    def __repr__(self) -> str:
        groups = f", groups={spelled(self.rule.columns)}" if self.rule.columns else ""
        return f"wb.split.using({self.splitter!r}{groups})"


def _fold_count(count: Any, name: str = "folds") -> int:
    return whole_number(name, count, least=2, most=_MOST_FOLDS)


def k_fold(folds: int = _DEFAULT_FOLDS) -> Folds:
    """Deal the rows at random into `folds` equal parts, and hold out each in turn.

    Examples
    --------
    >>> wb.split.k_fold(10)
    wb.split.k_fold(10)
    """
    return _Dealt(_fold_count(folds), is_stratified=False)


def stratified(folds: int = _DEFAULT_FOLDS) -> Folds:
    """As `k_fold`, with each class shared out evenly. For a regression the two are the same.

    Examples
    --------
    >>> wb.split.stratified()
    wb.split.stratified(5)
    """
    return _Dealt(_fold_count(folds), is_stratified=True)


def monte_carlo(repeats: int = 10, share: float = 0.2) -> Folds:
    """Draw `random(share)` afresh each time. A row may be held out several times, or never.

    Examples
    --------
    >>> wb.split.monte_carlo(20, 0.1)
    wb.split.monte_carlo(20, 0.1)
    """
    return _MonteCarlo(_fold_count(repeats, "repeats"), Random(proper_share("share", share)))


def group_folds(
    columns: str | Iterable[str], folds: int = _DEFAULT_FOLDS, *, per: str | None = None
) -> Folds:
    """As `stratified`, with each group whole in one fold. Groups are those of `by_group`.

    Examples
    --------
    >>> wb.split.group_folds("patient")
    wb.split.group_folds("patient", 5)
    """
    return _GroupFolds(_fold_count(folds), ByGroup.checked(columns, 0.2, per))


def time_folds(columns: str | Iterable[str], folds: int = _DEFAULT_FOLDS) -> Folds:
    """An expanding window: cut time into ``folds + 1`` periods, and predict each from its past.

    The first period is never held out. Times are those of `by_time`.

    Examples
    --------
    >>> wb.split.time_folds(["year", "month"], 3)
    wb.split.time_folds(["year", "month"], 3)
    """
    return _TimeFolds(_fold_count(folds), ByTime(key_names(columns), 0.2))


def using(splitter: Any, *, groups: str | Iterable[str] | None = None) -> Folds:
    """The folds of a scikit-learn splitter, given the columns that make its `groups`.

    It sees the rows that have a target, in the table's order, and keeps its own random state. One
    that needs no groups can be passed as it is wherever folds are taken.

    Examples
    --------
    >>> from sklearn.model_selection import LeaveOneGroupOut
    >>> wb.split.using(LeaveOneGroupOut(), groups="island")
    wb.split.using(LeaveOneGroupOut(), groups="island")
    """
    if isinstance(splitter, type) or not hasattr(splitter, "get_n_splits"):
        raise InvalidTypeError(
            "folds are a number, something like wb.split.k_fold(5) or a scikit-learn splitter, "
            f"not {splitter!r}"
        )
    return _Borrowed(splitter, Random(0.2) if groups is None else ByGroup(key_names(groups), 0.2))


def as_folds(given: Any, count: int = _DEFAULT_FOLDS) -> Folds:
    """Folds, a count of them, a splitter, or a `Split` standing for `count` folds of its kind."""
    match given:
        case Folds():
            return given
        case None | Random():
            return stratified(count)
        case numbers.Integral():
            return stratified(int(given))
        case ByGroup():
            return group_folds(given.columns, count, per=given.per)
        case ByTime():
            return time_folds(given.columns, count)
    return using(given)
