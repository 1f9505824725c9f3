"""The transformer of datetimes."""

from collections.abc import Sequence
from typing import Any

from workbench._arguments import one_of, one_or_many
from workbench.errors import InvalidValueError
from workbench.frames import Feature, Frame
from workbench.preprocessing._calendar import (
    PARTS,
    in_seconds,
    part_columns,
    part_names,
    with_dates_read,
)
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._transformer import Transformer, as_matrix, fitting, training_frame
from workbench.scanning._types import types_of
from workbench.storing import storable


@storable("preprocessing.DateFeatures")
class DateFeatures(Transformer):
    """Replace each datetime column by its parts, named ``column_part``.

    Text that is all ISO 8601 dates counts as datetimes. Zoned times give the parts of the zone that
    they had in training, and a missing time gives missing parts. Durations become seconds, and
    other columns pass through. If any of those is text, the result is a table, not an array.

    Parameters
    ----------
    parts : list of str
        Any of "timestamp" (seconds since 1970), "year", "quarter", "month", "week", "day_of_year",
        "day", "weekday" (0 for Monday), "hour", "minute" and "second".
    cyclical : bool
        Give the sine and cosine of each part that recurs, so that December lies next to January.

    Examples
    --------
    >>> dates = wb.preprocessing.DateFeatures(parts=["month", "weekday"])
    >>> dates.fit_transform({"sold": ["2021-03-25", "2021-12-31"]}).tolist()
    [[3.0, 3.0], [12.0, 4.0]]
    >>> dates.get_feature_names_out().tolist()
    ['sold_month', 'sold_weekday']
    >>> dates.fit({"sold": ["2021-03-25"]}).transform({"sold": ["2024-01-01"]}).tolist()
    [[1.0, 0.0]]
    """

    def __init__(
        self,
        *,
        parts: Sequence[str] = ("year", "month", "day", "weekday", "hour"),
        cyclical: bool = False,
    ) -> None:
        self.parts = parts
        self.cyclical = cyclical

    @fitting
    def fit(self, X: Any, y: Any = None) -> "DateFeatures":
        """Find the columns of datetimes."""
        frame = training_frame(X)
        self._parts = [one_of("a part", part, PARTS) for part in one_or_many(self.parts)]
        if not self._parts:
            raise InvalidValueError('parts is empty; name at least one, such as "month"')
        self._types = types_of(Frame._wrap({n: with_dates_read(frame[n]) for n in frame}))
        self._note_inputs(X, frame)
        return self

    def transform(self, X: Any) -> Any:
        """The parts of new rows. Columns are found by name, or by position in an array."""
        frame = self._find(X)
        columns = []
        for column in conform(frame, self._types).values():
            if column.type == "datetime":
                columns += part_columns(column, self._parts, cyclical=self.cyclical)
            else:
                columns.append(in_seconds(column) if column.type == "duration" else column)
        if any(column.type == "text" for column in columns):
            return self._as_given(X, columns)
        return as_matrix([Feature(column) for column in columns], len(frame))

    def _names(self, name: str, label: str) -> list[str]:
        if self._types[name].name != "datetime":
            return [label]
        return part_names(label, self._parts, cyclical=self.cyclical)
