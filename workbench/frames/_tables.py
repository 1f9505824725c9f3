"""Taking any kind of table apart into named columns."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench._wording import counted, listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._column import Column, about
from workbench.frames._values import from_values, is_sequence

Contents = tuple[dict[str, Column], list[str]]
"""Columns by name, and notes on how they were made."""


def gather(named_values: Iterable[tuple[Any, Any]], *, copy: bool) -> Contents:
    """Columns of one length from names and sequences."""
    pairs = [(str(name), values) for name, values in named_values]
    if repeated := [
        name for name, count in Counter(name for name, _ in pairs).items() if count > 1
    ]:
        raise InvalidValueError(f"column names must differ, but {listing(repeated)} repeats")
    columns: dict[str, Column] = {}
    notes = []
    for name, values in pairs:
        if isinstance(values, Column):
            columns[name] = values
            continue
        with about(name):
            imported = from_values(values, copy=copy)
        columns[name] = Column._wrap(imported.handle, imported.type)
        if imported.change:
            notes.append(f"Column {quote(name)} {imported.change}.")
    for name, column in columns.items():
        if len(column) != len(first := columns[pairs[0][0]]):
            raise InvalidValueError(
                f"column {quote(name)} has {counted(len(column), 'row')}, "
                f"but {quote(pairs[0][0])} has {len(first):,}"
            )
    return columns, notes


def _from_pandas(table: pd.DataFrame, copy: bool) -> Contents:
    columns, notes = gather(table.items(), copy=copy)
    if names := [name for name in table.index.names if name is not None]:
        notes.append(f"The index {listing(names)} is left out; reset_index() makes it a column.")
    return columns, notes


def _from_rows(rows: Any) -> Contents:
    if not all(map(is_sequence, rows)) or len({len(row) for row in rows}) > 1:
        raise InvalidValueError("a list can be a table only if it holds rows of one length")
    return gather(enumerate(zip(*rows, strict=True)), copy=False)


def needs_memory() -> InvalidTypeError:
    """The error for a scan or a Dask DataFrame, where neither will do."""
    return InvalidTypeError(
        "this needs a table in memory, not one in pieces; take wb.scan(...).sample(rows), or "
        ".collect() if it fits"
    )


def take_apart(table: Any, *, copy: bool) -> Contents:
    """The columns of a table in memory. With `copy`, later edits to it cannot reach them."""
    if isinstance(table, pd.DataFrame):
        return _from_pandas(table, copy)
    if isinstance(table, Mapping):
        return gather(table.items(), copy=copy)
    if any(hasattr(type(table), name) for name in ("pieces", "npartitions")):
        raise needs_memory()
    is_flat = len(getattr(table, "shape", ())) == 1
    if hasattr(table, "__arrow_c_stream__") and not is_flat:
        arrow = table if isinstance(table, pa.Table) else pa.table(table)
        return gather(zip(arrow.column_names, arrow.columns, strict=True), copy=copy)
    if isinstance(table, list | tuple):
        return _from_rows(table)
    if hasattr(table, "__array__") and (array := np.asanyarray(table)).ndim == 2:
        return gather(
            enumerate(np.asarray(array).T if isinstance(array, np.matrix) else array.T), copy=copy
        )
    shape = f" of shape {table.shape}" if hasattr(table, "shape") else ""
    raise InvalidTypeError(
        "expected a table (a Frame, a pandas, Polars or Arrow table, a dict of sequences, "
        f"a 2-D array or a path), not {type(table).__name__}{shape}"
    )
