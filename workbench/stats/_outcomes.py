"""A target as something to average in the bins of a histogram."""

from typing import Any, NamedTuple

from workbench.frames import Column, factorize
from workbench.stats._summary import Summary, summarize, top_values


class Outcome(NamedTuple):
    """A target as numbers that can be averaged."""

    values: Column
    is_rate: bool
    label: str
    overall: float


def counted_value(column: Column, summary: Summary) -> Any:
    """The later of two values or the commonest text; or None, for a column that has a mean."""
    if column.type == "bool" or (column.type != "text" and summary.distinct != 2):
        return None
    return (factorize(column)[0] if summary.distinct == 2 else top_values(column, 1)).to_list()[-1]


def as_outcome(name: str, column: Column, summary: Summary) -> Outcome | None:
    """The mean of numbers, or the rate of their `counted_value`."""
    if summary.count == summary.infinite or column._type.is_temporal:
        return None
    if column.type == "bool":
        return Outcome(column, True, f"{name} rate", summary.mean)
    if (value := counted_value(column, summary)) is None:
        return Outcome(column, False, f"mean {name}", summary.mean)
    matches = column == value
    return Outcome(matches, True, f"rate of {name} = {value}", summarize([matches])[0].mean)
