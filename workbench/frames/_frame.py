"""The immutable table."""

import builtins
import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import pandas as pd
import pyarrow as pa
from numpy.typing import DTypeLike

from workbench._arguments import instance_of, one_or_many, random_seed, whole_number
from workbench._files import PathLike
from workbench._wording import counted, listing, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidTypeError, InvalidValueError
from workbench.frames import _grouping, _joining, _matrix, _operands, _preview, _values
from workbench.frames._column import Column, Columns, about, as_column, sequence, take, take_all
from workbench.frames._tables import Contents, gather, take_apart
from workbench.frames.formats import ReadOptions, read_contents, write_contents
from workbench.tensors import Storage, Tensor

Names = str | Iterable[str]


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
    >>> frame.shape, frame.columns, frame.types
    ((3, 2), ['carrier', 'delay'], {'carrier': 'text', 'delay': 'int'})
    """

    __slots__ = ("_columns", "_labels", "_notes", "_spelling")

    _columns: dict[str, Column]
    _notes: tuple[str, ...]
    _labels: Mapping[str, Any]
    """The pandas labels that were not text, by the names they became."""
    _spelling: Mapping[str, str]
    """How the file that it was read from spelt numbers and dates, as options of `wb.read`."""

    def __init__(self, table: Any) -> None:
        source = as_frame(table, copy=True)
        self._columns, self._notes, self._labels = source._columns, source._notes, source._labels
        self._spelling = source._spelling

    @classmethod
    def _wrap(
        cls,
        columns: Columns,
        notes: Iterable[str] = (),
        labels: Mapping[str, Any] | None = None,
        spelling: Mapping[str, str] | None = None,
    ) -> "Frame":
        frame = cls.__new__(cls)
        frame._columns, frame._notes, frame._labels = columns, tuple(notes), labels or {}
        frame._spelling = spelling or {}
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
        r"""A sentence on each guess or conversion that shaped this table.

        Examples
        --------
        >>> wb.read(b"item;price\ntea;1,50\nbun;2,25\n").notes[1]
        'The decimal mark is a comma; see decimal=.'
        """
        return list(self._notes)

    def select(self, names: Names) -> "Frame":
        """Only the named columns, in that order.

        Examples
        --------
        >>> wb.Frame({"a": [1], "b": [2], "c": [3]}).select(["c", "a"]).columns
        ['c', 'a']
        """
        chosen = [(name, self[name]) for name in map(str, one_or_many(names))]
        return self._with(gather(chosen, copy=False))

    def drop(self, names: Names) -> "Frame":
        """All but the named columns.

        Examples
        --------
        >>> wb.Frame({"a": [1], "b": [2], "c": [3]}).drop("b").columns
        ['a', 'c']
        """
        dropped = self.select(dict.fromkeys(one_or_many(names)))
        return self.select([name for name in self._columns if name not in dropped])

    def rename(self, names: Mapping[str, str]) -> "Frame":
        """With columns renamed, from ``{old: new}``.

        Examples
        --------
        >>> wb.Frame({"a": [1], "b": [2]}).rename({"a": "first"}).columns
        ['first', 'b']
        """
        self.select(instance_of("names", names, Mapping, '{"old": "new"}'))
        new = {str(old): name for old, name in names.items()}
        return self._with(
            gather(((new.get(n, n), c) for n, c in self._columns.items()), copy=False)
        )

    def cast(self, types: Mapping[str, str]) -> "Frame":
        """With columns converted, from ``{name: type}``. See `Column.cast`.

        Examples
        --------
        >>> wb.Frame({"seats": ["12", "180"]}).cast({"seats": "int"}).types
        {'seats': 'int'}
        """
        changed = {}
        for name, kind in instance_of("types", types, Mapping, '{"name": "float"}').items():
            with about(name):
                changed[str(name)] = self[name].cast(kind)
        return self._like(self._columns | changed)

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

    def take(self, rows: Any) -> "Frame":
        """The rows at these positions, in this order. Negative ones count from the end.

        Examples
        --------
        >>> wb.Frame({"a": [10, 20, 30]}).take([-1, 0])["a"].to_list()
        [30, 10]
        """
        positions = as_column(rows)
        if positions.type != "int" and positions.missing < len(positions):
            raise InvalidTypeError(f"row positions are integers, not {positions.type}")
        positions = positions.cast("int")
        from_end = (positions < 0) & (positions >= -len(self))
        return self._take(positions + from_end * len(self))

    def slice(self, start: int | None = None, stop: int | None = None, step: int = 1) -> "Frame":
        """The rows that the same slice of a list would give, as does ``frame[start:stop]``.

        Examples
        --------
        >>> wb.Frame({"a": [10, 20, 30]}).slice(1)["a"].to_list()
        [20, 30]
        """
        for name, value in {"start": start, "stop": stop, "step": step}.items():
            whole_number(name, 0 if value is None else value, least=-(2**63))
        if step == 0:
            raise InvalidValueError("step cannot be zero")
        rows = range(len(self))[start:stop:step]
        return self._take(sequence(rows.start, len(rows), step=rows.step))

    def head(self, rows: int = 5) -> "Frame":
        """The first rows.

        Examples
        --------
        >>> wb.Frame({"a": [10, 20, 30]}).head(2)["a"].to_list()
        [10, 20]
        """
        return self.slice(0, whole_number("rows", rows, least=0))

    def tail(self, rows: int = 5) -> "Frame":
        """The last rows.

        Examples
        --------
        >>> wb.Frame({"a": [10, 20, 30]}).tail(2)["a"].to_list()
        [20, 30]
        """
        return self.slice(max(0, len(self) - whole_number("rows", rows, least=0)))

    def sample(self, rows: int, *, seed: int = 0) -> "Frame":
        """Some rows at random, none twice, in random order.

        Examples
        --------
        >>> wb.datasets.penguins().sample(50, seed=1).shape
        (50, 8)
        """
        count = whole_number("rows", rows, least=0, most=len(self))
        order = Storage.order(len(self), shuffle=True, seed=random_seed(seed), stream=0)
        return self._take(as_column(order.rows(0, count).numpy()))

    def shuffle(self, *, seed: int = 0) -> "Frame":
        """All the rows, in random order.

        Examples
        --------
        >>> wb.Frame({"a": [1, 2, 3, 4]}).shuffle(seed=1)["a"].to_list()
        [1, 4, 2, 3]
        """
        return self.sample(len(self), seed=seed)

    def sort(self, by: Names, *, descending: bool | Sequence[bool] = False) -> "Frame":
        """In the order of one or more columns. Ties keep their order, and missing comes last.

        `descending` is one choice for all of them, or one for each. Text is ordered by code point.

        Examples
        --------
        >>> wb.Frame({"a": [1, None, 3]}).sort("a", descending=True)["a"].to_list()
        [3, 1, None]
        """
        keys = [self[name] for name in one_or_many(by)]
        directions = [bool(direction) for direction in one_or_many(descending)]
        if len(directions) not in (1, len(keys)):
            raise InvalidValueError(
                f"descending needs one choice, or one for each of {len(keys)} keys"
            )
        return self._take(
            _grouping.order(keys, directions * (len(keys) // max(1, len(directions))))
        )

    def distinct(self, by: Names | None = None) -> "Frame":
        """The first row of each combination of some columns, or of all. Missing equals missing.

        Examples
        --------
        >>> wb.Frame({"a": [7, 8, 7], "b": [1, 2, 3]}).distinct("a")["b"].to_list()
        [1, 2]
        """
        return self._take(_grouping.first_rows(self._chosen(by))[0])

    def is_duplicate(self, by: Names | None = None) -> Column:
        """Whether each row repeats an earlier one, in some columns or in all.

        Examples
        --------
        >>> wb.Frame({"a": [7, 8, 7]}).is_duplicate().to_list()
        [False, False, True]
        """
        return _grouping.first_rows(self._chosen(by))[1]

    def duplicates(self, by: Names | None = None) -> "Frame":
        """The rows that `distinct` leaves out.

        Examples
        --------
        >>> wb.Frame({"a": [7, 8, 7], "b": [1, 2, 3]}).duplicates("a")["b"].to_list()
        [3]
        """
        return self.filter(self.is_duplicate(by))

    def value_counts(self, by: Names) -> "Frame":
        """Each combination of some columns, gaps included, and its ``count``; commonest first.

        Examples
        --------
        >>> wb.datasets.penguins().value_counts("sex")
        Frame of 3 rows and 2 columns
        sex     count
        text      int
        male      168
        female    165
        –          11
        """
        groups = _grouping.Groups(self._chosen(by))
        counts = _grouping.beside(groups.keys, {"count": groups.sizes()})
        return self._like(counts).sort("count", descending=True)

    def drop_missing(self, names: Names | None = None) -> "Frame":
        """The rows that have no gap in some columns, or in any.

        Examples
        --------
        >>> wb.Frame({"a": [1, None, 3], "b": [4, 5, None]}).drop_missing()["a"].to_list()
        [1]
        """
        masks = [~column.is_missing() for column in self._chosen(names).values() if column.missing]
        return self.filter(functools.reduce(Column.__and__, masks)) if masks else self

    def fill_missing(self, value: Any = None, *, direction: str | None = None) -> "Frame":
        """As `Column.fill_missing` on every column, or on some with ``{name: value}``.

        Examples
        --------
        >>> wb.Frame({"a": [1, None]}).fill_missing({"a": 0})["a"].to_list()
        [1, 0]
        """
        values = value if isinstance(value, Mapping) else dict.fromkeys(self._columns, value)
        changed = {}
        for name, filler in values.items():
            with about(name):
                changed[str(name)] = self[name].fill_missing(filler, direction=direction)
        return self._like(self._columns | changed)

    def join(
        self,
        other: Any,
        *,
        on: Names | Mapping[str, str],
        how: str = "inner",
        suffix: str = "_right",
    ) -> "Frame":
        """Beside each row, the rows of `other` that have the same keys. Missing keys never match.

        Rows keep this table's order. An outer join then adds the other table's unmatched rows.

        Parameters
        ----------
        other : table
        on : str, list or dict
            The keys, or ``{name here: name there}``.
        how : {"inner", "left", "outer", "semi", "anti"}
            The last two only filter this table, to the rows that do or do not match.
        suffix : str
            Added to the names of the other table's columns where they clash.

        Examples
        --------
        >>> frame = wb.Frame({"k": ["a", "b", None]})
        >>> frame.join({"k": ["a", None], "v": [1, 2]}, on="k", how="left")
        Frame of 3 rows and 2 columns
        k       v
        text  int
        a       1
        b       –
        –       –
        """
        right = as_frame(other)
        keys = one_or_many(on)
        theirs = right._chosen(on.values() if isinstance(on, Mapping) else keys)
        return self._like(
            _joining.join(self._columns, right._columns, self._chosen(keys), theirs, how, suffix)
        )

    def group_by(self, keys: Names) -> "GroupBy":
        """The rows in groups of equal keys, to summarise with `agg`. Missing keys form a group.

        Examples
        --------
        >>> frame = wb.Frame({"k": ["a", None, None], "v": [1, 2, 3]})
        >>> frame.group_by("k").agg(total=("v", "sum"))
        Frame of 2 rows and 2 columns
        k     total
        text    int
        a         1
        –         5
        """
        return GroupBy(self, self.select(keys))

    def pivot(
        self, *, index: Names, columns: str, values: str, function: str | None = None
    ) -> "Frame":
        """A row for each `index` and a column for each value of `columns`, both in sorted order.

        A cell holds the `values` of its row. Where it has several, `function` is any of `agg`'s.

        Examples
        --------
        >>> sales = wb.Frame({"shop": ["a", "a", "b"], "day": [1, 2, 1], "sold": [5, 7, 2]})
        >>> sales.pivot(index="shop", columns="day", values="sold")
        Frame of 2 rows and 3 columns
        shop    1    2
        text  int  int
        a       5    7
        b       2    –
        """
        spread, cells = ({str(name): self[name]} for name in (columns, values))
        return self._like(_grouping.pivot(self._chosen(index), spread, cells, function))

    def crosstab(self, rows: Names, columns: str) -> "Frame":
        """How many rows have each combination, as a pivot.

        Examples
        --------
        >>> wb.datasets.penguins().crosstab("species", "island")
        Frame of 3 rows and 4 columns
        species    Biscoe  Dream  Torgersen
        text          int    int        int
        Adelie         44     56         52
        Chinstrap       0     68          0
        Gentoo        124      0          0
        """
        return self.pivot(index=rows, columns=columns, values=columns, function="size")

    def melt(
        self,
        keep: Names = (),
        *,
        columns: Names | None = None,
        name: str = "variable",
        value: str = "value",
    ) -> "Frame":
        """Turn `columns`, by default all but `keep`, into rows of a `name` and a `value`.

        Examples
        --------
        >>> wb.Frame({"shop": ["a"], "tea": [5], "buns": [7]}).melt("shop")
        Frame of 2 rows and 3 columns
        shop  variable  value
        text  text        int
        a     tea           5
        a     buns          7
        """
        for option, given in (("name", name), ("value", value)):
            if not isinstance(given, str):
                raise InvalidTypeError(f"{option} must be text, not {quote(given)}")
        kept = self._chosen(keep)
        melted = self.drop(kept)._columns if columns is None else self._chosen(columns)
        return self._like(_grouping.melt(kept, melted, name, value))

    def to_tensor(self, *, dtype: DTypeLike = "float32") -> Tensor:
        """The columns, all numbers or booleans, as a float matrix with NaN for missing.

        Examples
        --------
        >>> wb.Frame({"a": [1, None], "b": [True, False]}).to_tensor().tolist()
        [[1.0, 1.0], [nan, 0.0]]
        """
        return _matrix.to_matrix(self._columns, len(self), dtype)

    def to_pandas(self) -> pd.DataFrame:
        """A copy as a pandas frame.

        What came from pandas gets its dtype, its objects and its label back. Other integers and
        booleans with gaps get the nullable dtypes, so that no value changes.

        Examples
        --------
        >>> wb.Frame({"a": [1, None]}).to_pandas()
              a
        0     1
        1  <NA>
        """
        table = pd.DataFrame({n: c.to_pandas() for n, c in self._columns.items()}, copy=False)
        if not self._labels.keys().isdisjoint(self._columns):
            table.columns = pd.Index([self._labels.get(name, name) for name in self._columns])
        return table

    def write(self, path: PathLike, *, escape_formulas: bool = False) -> None:
        """Write a file in the format that its name ends with, replacing any old one in one step.

        Parameters
        ----------
        path : path
            Ending in ``.csv``, ``.tsv``, either with ``.gz``, ``.parquet``, ``.arrow``,
            ``.feather`` or ``.xlsx``.
        escape_formulas : bool
            In CSV and TSV, put an apostrophe before text that a spreadsheet would run as a formula.
            In xlsx, text is always text.

        Examples
        --------
        >>> wb.datasets.penguins().write("penguins.parquet")
        >>> wb.read("penguins.parquet").shape
        (344, 8)
        """
        write_contents(self._columns, path, escape_formulas=escape_formulas)

    def _chosen(self, names: Names | None) -> Columns:
        return self._columns if names is None else self.select(names)._columns

    def _like(self, columns: Columns) -> "Frame":
        return Frame._wrap(columns, self._notes, self._labels, self._spelling)

    def _with(self, contents: Contents) -> "Frame":
        return Frame._wrap(contents[0], [*self._notes, *contents[1]], self._labels, self._spelling)

    def _take(self, rows: Column) -> "Frame":
        return self._like(take_all(self._columns, rows))

    def _require_columns(self, purpose: str) -> "Frame":
        if not self._columns:
            raise InvalidValueError(f"the table is empty: it has no columns to {purpose}")
        return self

    def _require_data(self, purpose: str) -> "Frame":
        if len(self._require_columns(purpose)) == 0:
            raise InvalidValueError(f"the table is empty: it has no rows to {purpose}")
        return self

    @overload
    def __getitem__(self, key: str) -> Column: ...

    @overload
    def __getitem__(self, key: list[str] | Column | builtins.slice) -> "Frame": ...

    def __getitem__(self, key: str | list[str] | Column | builtins.slice) -> "Column | Frame":
        if isinstance(key, Column):
            return self.filter(key)
        if isinstance(key, slice):
            return self.slice(key.start, key.stop, 1 if key.step is None else key.step)
        if isinstance(key, list):
            return self.select(key)
        if isinstance(key, tuple) and len(key) == 2 and key[1] is ...:
            # This is how scikit-learn's splitters and searches take rows.
            rows = as_column(key[0])
            return self.filter(rows) if rows.type == "bool" else self.take(rows)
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
        return Frame._wrap, (self._columns, self._notes, self._labels, self._spelling)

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
        options = ReadOptions()
        return Frame._wrap(*read_contents(table, options), spelling=options.spelling)
    is_pandas = isinstance(table, pd.DataFrame)
    labels = (
        {str(label): label for label in table.columns if not isinstance(label, str)}
        if is_pandas
        else {}
    )
    return Frame._wrap(*take_apart(table, copy=copy), labels)


def concat(tables: Iterable[Any]) -> Frame:
    """The rows of several tables, one after another.

    Columns are matched by name, and one that a table lacks is missing there. Integers join floats
    only if no value changes; other types have to agree.

    Examples
    --------
    >>> wb.concat([{"a": [1]}, {"a": [2.5], "b": ["x"]}])
    Frame of 2 rows and 2 columns
        a  b
    float  text
      1.0  –
      2.5  x
    """
    if isinstance(tables, Frame | Mapping | str) or hasattr(tables, "shape"):
        raise InvalidTypeError("concat takes a list of tables, not one table")
    frames = [as_frame(table) for table in tables]
    if not frames:
        raise InvalidValueError("there are no tables to concatenate")
    notes = dict.fromkeys(note for frame in frames for note in frame._notes)
    return Frame._wrap(
        _joining.stack([frame._columns for frame in frames]), notes, frames[0]._labels
    )


class GroupBy:
    """A table's rows in groups, from `Frame.group_by`.

    Examples
    --------
    >>> groups = wb.datasets.penguins().group_by("species")
    >>> groups.agg(birds=("island", "size"), upper=("body_mass_g", "quantile", 0.75))
    Frame of 3 rows and 3 columns
    species    birds   upper
    text         int   float
    Adelie       152  4000.0
    Chinstrap     68  3950.0
    Gentoo       124  5500.0
    """

    def __init__(self, frame: Frame, keys: Frame) -> None:
        self._frame = frame
        self._groups = _grouping.Groups(keys._columns)

    def agg(self, /, **figures: tuple[Any, ...]) -> Frame:
        """A row for each group, in the order of the keys, with the figures asked for.

        Each is ``name=(column, function)`` or ``name=(column, "quantile", share)``. The functions
        are "size", "count", "distinct", "sum", "mean", "std", "min", "max", "median", "first" and
        "last". All but "size" pass over missing values.
        """
        made = {}
        for name, request in figures.items():
            column, function, share = _grouping.parse_aggregation(name, request)
            made[name] = self._groups.reduce(column, self._frame[column], function, share)
        return self._frame._like(_grouping.beside(self._groups.keys, made))

    def __repr__(self) -> str:
        return f"{counted(self._groups.grouping.size, 'group')} by {listing(self._groups.keys)}"
