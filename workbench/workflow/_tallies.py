"""What a model remembers of its training columns, so that it can tell when new rows differ.

A tally is a frame of each ``value`` and its ``count``. It does not say which values shared a row.
"""

from workbench.errors import InvalidValueError
from workbench.frames import Column, Frame, concat, sequence, take
from workbench.stats._summary import summarize
from workbench.stats._words import is_free_text

# More numbers than this are pooled in equal shares, which moves no quantile by more than 0.1%.
_MOST_NUMBERS = 500
# More texts than this are names, in which new values say nothing.
_MOST_TEXTS = 10_000


def _pooled(column: Column) -> Frame:
    """Each share of the sorted values is counted as its middle one. Gaps sort last."""
    present = len(column) - column.missing
    edges = sequence(0, _MOST_NUMBERS + 1) * present // _MOST_NUMBERS
    starts, ends = (take([edges], sequence(first, _MOST_NUMBERS))[0] for first in (0, 1))
    shares = Frame({"row": (starts + ends) // 2, "count": ends - starts})
    if column.missing:
        shares = concat([shares, {"row": [present], "count": [column.missing]}])
    values = Frame({"value": column}).sort("value")._take(shares["row"])
    return values.assign(count=shares["count"])


def tally(table: Frame) -> dict[str, Frame]:
    """A tally of each column that can have one. Free text cannot, as that would quote it all."""
    tallies = {}
    for name, summary in zip(table, summarize([table[name] for name in table]), strict=True):
        column = table[name]
        if is_free_text(column):
            continue
        if summary.distinct <= (_MOST_TEXTS if column.type == "text" else _MOST_NUMBERS):
            tallies[name] = Frame({"value": column}).value_counts("value").sort("value")
        elif column.type != "text":
            tallies[name] = _pooled(column)
    return tallies


def likeness(tallies: dict[str, Frame]) -> Frame:
    """A table whose columns have these tallies. Its rows mean nothing."""
    columns = {}
    for name, counted in tallies.items():
        counts = counted["count"]
        if counts.type != "int" or counts.missing or not len(counts) or counts.min() < 1:
            raise InvalidValueError("the model's record of its training columns is damaged")
        starts = {"row": counts.cumulative() - counts, "entry": sequence(0, len(counts))}
        rows = Frame({"row": sequence(0, counts.sum())}).join(starts, on="row", how="left")
        (columns[name],) = take([counted["value"]], rows["entry"].fill_missing(direction="forward"))
    return Frame(columns)
