"""The immutable table."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, overload

import pandas as pd
import pyarrow as pa

from workbench._arguments import one_or_many, whole_number
from workbench._files import PathLike
from workbench._wording import counted, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidTypeError, InvalidValueError
from workbench.frames import _operands, _preview, _values
from workbench.frames._column import Column, as_column, sequence, take
from workbench.frames._tables import Contents, gather, take_apart
from workbench.frames.formats import ReadOptions, read_contents


class Frame:
    """An immutable table whose columns live in the C core, in the Arrow layout.

    Parameters
    ----------
    table
        A pandas, Polars or Arrow table, a dict of sequences, a 2-D array or a path. Memory that
        could still be edited is copied. Column labels become text, and a pandas index is left out.

    Examples
    --------
    >>> frame = wb.Frame({"carrier": ["UA", "AA", "UA"], "delay": [11, 33, None]})
    >>> frame.assign(late=frame["delay"] > 15).filter(frame["carrier"] == "UA")
    Frame of 2 rows and 3 columns
    carrier  delay  late
    text       int  bool
    UA          11  False
    UA           –  –
    """

    __slots__ = ("_columns", "_notes")

    _columns: dict[str, Column]
    _notes: tuple[str, ...]

    def __init__(self, table: Any) -> None:
        source = as_frame(table, copy=True)
        self._columns, self._notes = source._columns, source._notes

    @classmethod
    def _wrap(cls, columns: dict[str, Column], notes: Iterable[str] = ()) -> "Frame":
        frame = cls.__new__(cls)
        frame._columns, frame._notes = columns, tuple(notes)
        return frame

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return len(self), len(self._columns)

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return list(self._columns)

    @property
    def types(self) -> dict[str, str]:
        """Each column's type, by name."""
        return {name: column.type for name, column in self._columns.items()}

    @property
    def notes(self) -> list[str]:
        """A sentence on each guess or conversion that shaped this table."""
        return list(self._notes)

    def select(self, names: str | Iterable[str]) -> "Frame":
        """Only the named columns, in that order."""
        chosen = [(name, self[name]) for name in map(str, one_or_many(names))]
        return self._with(gather(chosen, copy=False))

    def drop(self, names: str | Iterable[str]) -> "Frame":
        """All but the named columns."""
        dropped = self.select(dict.fromkeys(one_or_many(names)))
        return self.select([name for name in self._columns if name not in dropped])

    def assign(self, /, **columns: Any) -> "Frame":
        """With columns added or replaced. Each is a sequence, or one value for every row."""
        for name, value in columns.items():
            if not _values.is_sequence(value):
                single = Column._wrap(*_operands.scalar(value))
                (columns[name],) = take([single], sequence(0, len(self), step=0))
            elif self._columns and hasattr(value, "__len__") and len(value) != len(self):
                raise InvalidValueError(
                    f"column {quote(name)} has {counted(len(value), 'row')}, "
                    f"but the table has {len(self):,}"
                )
        return self._with(gather({**self._columns, **columns}.items(), copy=True))

    def filter(self, mask: Any) -> "Frame":
        """The rows where `mask` is true. A row whose mask is missing is left out."""
        column = as_column(mask)
        if len(column) != len(self):
            raise InvalidValueError(
                f"the mask has {counted(len(column), 'row')}, but the table has {len(self):,}"
            )
        if column.missing == len(column):
            return self.head(0)
        if column.type != "bool":
            raise InvalidTypeError(f"a mask holds booleans, not {column.type}")
        return self._take(column._true_rows())

    def head(self, rows: int = 5) -> "Frame":
        """The first rows."""
        return self._take(sequence(0, min(whole_number("rows", rows, least=0), len(self))))

    def to_pandas(self) -> pd.DataFrame:
        """A copy as a pandas frame.

        A column that came from pandas gets its dtype back. Otherwise integers and booleans with
        gaps get the nullable dtypes, so that no value changes.
        """
        return pd.DataFrame({n: c.to_pandas() for n, c in self._columns.items()}, copy=False)

    def _with(self, contents: Contents) -> "Frame":
        return Frame._wrap(contents[0], [*self._notes, *contents[1]])

    def _take(self, rows: Column) -> "Frame":
        taken = take(list(self._columns.values()), rows)
        return Frame._wrap(dict(zip(self._columns, taken, strict=True)), self._notes)

    def _require_data(self, purpose: str) -> "Frame":
        if 0 in self.shape:
            lacking = "rows" if self._columns else "columns"
            raise InvalidValueError(f"the table is empty: it has no {lacking} to {purpose}")
        return self

    @overload
    def __getitem__(self, key: str) -> Column: ...

    @overload
    def __getitem__(self, key: list[str] | Column) -> "Frame": ...

    def __getitem__(self, key: str | list[str] | Column) -> "Column | Frame":
        if isinstance(key, Column):
            return self.filter(key)
        if isinstance(key, list):
            return self.select(key)
        if str(key) not in self._columns:
            raise ColumnNotFoundError(f"no column {quote(key)}; {suggestion(key, self._columns)}")
        return self._columns[str(key)]

    def __len__(self) -> int:
        return next(map(len, self._columns.values()), 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        table = pa.table({name: column._to_arrow() for name, column in self._columns.items()})
        return table.__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame._wrap, (self._columns, self._notes)

    def _ipython_key_completions_(self) -> list[str]:
        return self.columns

    def __repr__(self) -> str:
        return _preview.as_text(self._columns, len(self))

    def _repr_html_(self) -> str:
        return _preview.as_html(self._columns, len(self))


def as_frame(table: Any, *, copy: bool = False) -> Frame:
    """`table` as a frame. Set `copy` if the frame outlives the call that asked for it."""
    if isinstance(table, Frame):
        return table
    if isinstance(table, str | os.PathLike):
        return read(table)
    return Frame._wrap(*take_apart(table, copy=copy))


def read(
    source: PathLike | bytes | IO[Any],
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    null_values: str | Sequence[str] | None = None,
    types: str | Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
) -> Frame:
    r"""Read delimited text, which may be gzipped or zipped, or a Parquet or Arrow file.

    Every option is inferred unless it is given, and each guess is in the frame's `notes`. A
    column's type is the narrowest that fits all of its rows.

    Parameters
    ----------
    source : path, bytes or file object
    delimiter : str
        One ASCII character.
    encoding : str
        Any name that Python knows.
    header : bool
        Whether the first row holds names. Without one, they are ``column_1`` and so on.
    skip_rows : int
        Lines to pass over before the header.
    decimal, thousands : str
        The marks in numbers. ``thousands=""`` means that there is none.
    null_values : list of str
        The words that mean missing, in every column. An empty field always does.
    types : "text" or dict
        The type of some columns by name: "bool", "int", "float", "datetime" or "text".
        ``"text"`` alone turns inference off, so an empty field is ``""``.
    columns : list of str
        The columns to keep.

    Examples
    --------
    >>> frame = wb.read(b"zip;price\n00731;1,5\n10458;NA\n")
    >>> frame.types, frame["price"].to_list()
    ({'zip': 'text', 'price': 'float'}, [1.5, None])
    """
    options = ReadOptions(
        delimiter, encoding, header, skip_rows, decimal, thousands, null_values, types
    )
    frame = Frame._wrap(*read_contents(source, options))
    return frame if columns is None else frame.select(columns)
