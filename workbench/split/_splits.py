"""Rules that hold some rows out."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from workbench._arguments import one_of, one_or_many, proper_share
from workbench._wording import counted, listing, literal, percent, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, deal, take
from workbench.split._units import PERIODS, Units, from_moment, periods, spelled, times

_DEFAULT_SHARE = 0.2
_BLOCKS = 5

# Held-out times are resampled in this many stretches: enough to measure a spread, and few enough
# that each outlasts what neighbouring rows have in common.
_STRETCHES = 12


class Division(NamedTuple):
    """Positions of the rows to learn from, and of those held out, each in ascending order."""

    kept: Column
    held_out: Column

    @classmethod
    def by(cls, is_held_out: Column) -> "Division":
        """From a mask."""
        return cls((~is_held_out)._true_rows(), is_held_out._true_rows())

    def within(self, rows: Column) -> "Division":
        """As positions in the table that these `rows` were taken from."""
        return Division(*(take([rows], positions)[0] for positions in self))


class Split(ABC):
    """A rule for holding rows out, from `random`, `by_time` or `by_group`.

    It prints as the code that makes it. In its methods, `keys` has a row for each row to be split,
    with the split's own `columns`, and `strata` is their classes.

    Examples
    --------
    >>> split = wb.split.by_group("patient")
    >>> isinstance(split, wb.split.Split), split.columns, split.share
    (True, ('patient',), 0.2)
    """

    columns: tuple[str, ...]
    share: float

    _unit = "row"
    """What is resampled to give an interval."""

    def _placed(self, keys: Frame) -> Column | None:
        """Which rows the rule has a place for, unless that is all of them."""
        return None

    @abstractmethod
    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> Division:
        """Apply the rule. With too few rows, groups or times, a side comes out empty."""

    def _resized(self, share: float) -> "Split":
        """The same rule for another share, which is how validation rows are chosen."""
        return replace(self, share=share)  # type: ignore[type-var]

    def _clusters(self, keys: Frame) -> Column | None:
        """Numbers for held-out rows, equal where rows depend on each other. None if none do."""
        return None

    def _blocks(self, keys: Frame, seed: int) -> Column | None:
        """Folds for encoding training rows, numbered from 0. None if any rows will do."""
        return None

    @abstractmethod
    def _describe(self, stratified: bool) -> str:
        """How the rows were split, to follow "Split"."""


@dataclass(frozen=True, repr=False)
class Random(Split):
    """See `random`."""

    share: float
    columns = ()

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> Division:
        shares = [1 - self.share, self.share]
        return Division.by(deal(rows, shares, seed=seed, strata=strata, seed_first_part=True) == 1)

    def _describe(self, stratified: bool) -> str:
        return "at random, evenly within each class" if stratified else "at random"

    def __repr__(self) -> str:
        return f"wb.split.random({self.share})"


@dataclass(frozen=True, repr=False)
class ByGroup(Split):
    """See `by_group`."""

    columns: tuple[str, ...]
    share: float
    per: str | None = None

    _unit = "group"

    @classmethod
    def checked(cls, columns: str | Iterable[str], share: float, per: str | None) -> "ByGroup":
        """From a caller's arguments."""
        period = None if per is None else one_of("per", per, PERIODS)
        return cls(key_names(columns), proper_share("share", share), period)

    def _units(self, keys: Frame) -> Units:
        *others, last = self.columns
        ends = periods(last, keys[last], self.per) if self.per else [keys[last]]
        return Units.of([*(keys[name] for name in others), *ends])

    def _groups(self) -> str:
        return f"whole {self.per or 'group'}s of {listing(self.columns)}"

    def _call(self, function: str, extent: float) -> str:
        period = f", per={literal(self.per)}" if self.per else ""
        return f"wb.split.{function}({spelled(self.columns)}, {extent}{period})"

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> Division:
        return Division.by(self._units(keys).deal([1 - self.share, self.share], strata, seed) == 1)

    def _clusters(self, keys: Frame) -> Column:
        return self._units(keys).codes

    def _blocks(self, keys: Frame, seed: int) -> Column:
        units = self._units(keys)
        return units.deal(units.even_shares(_BLOCKS), None, seed)

    def _describe(self, stratified: bool) -> str:
        return f"into {self._groups()}"

    def __repr__(self) -> str:
        return self._call("by_group", self.share)


@dataclass(frozen=True, repr=False)
class ByTime(Split):
    """See `by_time`."""

    columns: tuple[str, ...]
    share: float
    since: tuple[str | int | float, ...] = ()

    _unit = "period"

    def _placed(self, keys: Frame) -> Column | None:
        gaps = [time.is_missing() for time in times(keys.select(self.columns)) if time.missing]
        return sum(gaps[1:], gaps[0] * 1) == 0 if gaps else None

    def _units(self, keys: Frame) -> Units:
        return Units.of(times(keys.select(self.columns)))

    def _divide(self, keys: Frame, rows: int, strata: Column | None, seed: int) -> Division:
        if not self.since:
            return Division.by(self._units(keys).cut([1 - self.share, self.share]) == 1)
        is_later = from_moment(keys.select(self.columns), self.since)
        if is_later.sum() in (0, rows):
            raise InvalidValueError(
                f"{'every' if is_later.sum() else 'no'} row with a target is at or after "
                f"{self._moment()} in {listing(self.columns)}; choose a moment within the table"
            )
        return Division.by(is_later)

    def _resized(self, share: float) -> Split:
        return ByTime(self.columns, share)

    def _clusters(self, keys: Frame) -> Column:
        units = self._units(keys)
        return units.cut(units.even_shares(_STRETCHES))

    def _blocks(self, keys: Frame, seed: int) -> Column:
        units = self._units(keys)
        return units.cut(units.even_shares(_BLOCKS))

    def _moment(self) -> str:
        values = ", ".join(literal(v) if isinstance(v, str) else repr(v) for v in self.since)
        return values if len(self.since) == 1 else f"({values})"

    def _describe(self, stratified: bool) -> str:
        held = f"from {self._moment()}" if self.since else f"the latest {percent(self.share)}"
        return f"in order of {listing(self.columns)}, holding out {held}"

    def __repr__(self) -> str:
        extent = f"since={self._moment()}" if self.since else self.share
        return f"wb.split.by_time({spelled(self.columns)}, {extent})"


def key_names(columns: str | Iterable[str]) -> tuple[str, ...]:
    """The `columns` argument of a split."""
    given = one_or_many(columns)
    if not given:
        raise InvalidValueError("name at least one column to split by")
    if isinstance(columns, Column | pd.Series | np.ndarray):
        raise InvalidTypeError(
            f"a split takes the names of columns, not {counted(len(given), 'value')}; "
            "add the values to the table as a column"
        )
    return tuple(dict.fromkeys(map(str, given)))


def _plain_moment(value: Any) -> str | int | float:
    """As something that can be printed and stored. Beside a datetime, text is read as one."""
    if isinstance(value, datetime.date | np.datetime64) and not pd.isna(value):
        return str(pd.Timestamp(value))
    if isinstance(value, datetime.timedelta | np.timedelta64) and not pd.isna(value):
        return str(pd.Timedelta(value))
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, str | int) or (isinstance(plain, float) and np.isfinite(plain)):
        return plain
    raise InvalidTypeError(f"since must be a date, a time or a number, not {quote(value)}")


def random(share: float = _DEFAULT_SHARE) -> Split:
    """Hold out a random `share` of the rows, and the same share of each class.

    This is honest only where rows are independent. Where they share a day, a person or a machine,
    it scores a model higher than new data will; `wb.advise_split` measures by how much.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "species", split=wb.split.random(0.25))
    >>> len(run.predictions)
    86
    """
    return Random(proper_share("share", share))


def by_group(
    columns: str | Iterable[str], share: float = _DEFAULT_SHARE, *, per: str | None = None
) -> Split:
    """Hold out whole groups, chosen at random, with about `share` of the rows.

    A group is the rows that agree in all of `columns`. None is on two sides, validation included.
    Missing is a value like any other, so the rows that lack a key stay together.

    Parameters
    ----------
    columns : str or list of str
    share : float
    per : {"year", "month", "day", "hour"}, optional
        The last column is a datetime, and its values agree if they fall in the same period.

    Examples
    --------
    >>> wb.split.by_group("time_hour", per="day")
    wb.split.by_group("time_hour", 0.2, per="day")
    """
    return ByGroup.checked(columns, share, per)


def by_time(
    columns: str | Iterable[str], share: float | None = None, *, since: Any = None
) -> Split:
    """Hold out the latest rows. Validation rows are the latest of the rest.

    Rows of one time stay together. A row whose time is missing cannot be shown to be earlier than
    any other, so it takes no part, and is counted in the notes.

    Parameters
    ----------
    columns : str or list of str
        A datetime or a number, or the parts of a time, largest first.
    share : float, optional
        About how much of the rows to hold out. By default 0.2.
    since : optional
        Instead of a share, the first moment to hold out. With several columns it has a value for
        each, or for the first few.

    Examples
    --------
    >>> wb.split.by_time(["year", "month", "day"], since=(2013, 10))
    wb.split.by_time(["year", "month", "day"], since=(2013, 10))
    """
    names = key_names(columns)
    if since is None:
        return ByTime(names, proper_share("share", _DEFAULT_SHARE if share is None else share))
    if share is not None:
        raise InvalidValueError("pass either share or since, not both")
    moment = tuple(map(_plain_moment, one_or_many(since)))
    if not 1 <= len(moment) <= len(names):
        raise InvalidValueError(
            f"since has {counted(len(moment), 'value')}, for {counted(len(names), 'column')}"
        )
    return ByTime(names, _DEFAULT_SHARE, moment)
