"""Ordering rows by keys, and the summaries and reshapings that rest on grouping them."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench._arguments import real_number
from workbench._native import lib
from workbench._wording import quote
from workbench.errors import InvalidValueError
from workbench.frames import _casting
from workbench.frames._column import Column, Columns, about, as_column, sequence, take, take_all
from workbench.frames._combining import Grouping, concatenate, group, locate, sort_key
from workbench.frames._kernels import pointers, run
from workbench.frames._reducing import reduce

MAX_PIVOT_COLUMNS = 10_000


def order(keys: Sequence[Column], descending: Sequence[bool]) -> Column:
    """The rows in the order of the keys: stable, with missing last."""
    if not keys:
        raise InvalidValueError("name at least one column")
    numbers = [sort_key(key._operand) for key in keys]
    return Column._of(run(lib.wb_columns_order, pointers(numbers), list(descending), len(keys)))


class Groups:
    """A table's rows in groups, which are presented in the order of their keys."""

    def __init__(self, keys: Columns) -> None:
        if not keys:
            raise InvalidValueError("name at least one column")
        self.grouping: Grouping = group([key._operand for key in keys.values()])
        unordered = take_all(keys, Column._of(self.grouping.firsts))
        self._order = order(list(unordered.values()), [False] * len(keys))
        self.keys = take_all(unordered, self._order)

    def reduce(self, name: str, column: Column, function: str, share: float = 0.5) -> Column:
        """A figure for each group."""
        with about(name):
            figures = reduce(function, column._operand, self.grouping, share)
        return take([Column._of(figures)], self._order)[0]

    def sizes(self) -> Column:
        """The rows in each group."""
        return self.reduce("", Column._of(self.grouping.groups), "count")

    def positions(self) -> Column:
        """For each row, the place of its group among `keys`."""
        return Column._of(locate(self.grouping.groups, self._order._operand))


def beside(first: Columns, second: Columns) -> Columns:
    """Two sets of columns, which must not share a name."""
    for name in first.keys() & second.keys():
        raise InvalidValueError(f"the result would have two columns named {quote(name)}")
    return first | second


def parse_aggregation(name: str, request: Any) -> tuple[str, str, float]:
    """The column, function and share of one argument of `agg`."""
    match request:
        case (column, "quantile", share):
            if real_number("a quantile's share", share) > 1:
                raise InvalidValueError(f"a quantile's share must be from 0 to 1, not {share}")
            return column, "quantile", share
        case (column, function) if function != "quantile":
            return column, function, 0.5
    raise InvalidValueError(
        f'{name}= needs (column, function) or (column, "quantile", share), not {request!r}'
    )


def first_rows(keys: Columns) -> tuple[Column, Column]:
    """The first row of each distinct key, and for every row whether it repeats an earlier one."""
    if not keys:
        raise InvalidValueError("name at least one column")
    found = group([key._operand for key in keys.values()])
    firsts = Column._of(found.firsts)
    (first_of_row,) = take([firsts], Column._of(found.groups))
    return firsts, first_of_row != sequence(0, len(first_of_row))


def pivot(
    index: Columns, spread: Mapping[str, Column], values: Mapping[str, Column], function: str | None
) -> Columns:
    """See `Frame.pivot`. `spread` and `values` each hold one column."""
    ((spread_name, _),), ((value_name, cells),) = spread.items(), values.items()
    down, across = Groups(index), Groups(dict(spread))
    rows, width = down.grouping.size, across.grouping.size
    if width > MAX_PIVOT_COLUMNS:
        raise InvalidValueError(
            f"{quote(spread_name)} has {width:,} values; "
            f"a pivot makes at most {MAX_PIVOT_COLUMNS:,} columns"
        )
    places = Groups({"place": across.positions() * rows + down.positions()})
    if function is None and places.grouping.size < len(cells):
        raise InvalidValueError('several rows fall in one cell; pass a function, such as "mean"')
    figures = places.reduce(value_name, cells, function or "first")
    labels = Column._of(_casting.cast(across.keys[spread_name]._operand, "text")).to_list()
    found = Column._of(locate(sequence(0, rows * width)._operand, places.keys["place"]._operand))
    (grid,) = take([figures], found)
    if function in ("size", "count", "distinct"):
        grid = grid.fill_missing(0)
    names = ["missing" if label is None else label for label in labels]
    if len(set(names)) < width:
        names[-1] = "(missing)"
    made = {name: take([grid], sequence(n * rows, rows))[0] for n, name in enumerate(names)}
    return beside(down.keys, made)


def melt(kept: Columns, melted: Columns, name_column: str, value_column: str) -> Columns:
    """See `Frame.melt`."""
    if not melted:
        raise InvalidValueError("there are no columns to melt")
    with about(value_column):
        values = Column._of(concatenate([column._operand for column in melted.values()]))
    rows = max(1, len(values) // len(melted))
    positions = sequence(0, len(values))
    (names,) = take([as_column(list(melted))], positions // rows)
    made = beside({name_column: names}, {value_column: values})
    return beside(take_all(kept, positions % rows), made)
