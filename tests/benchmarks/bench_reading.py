"""Reading CSV from the page cache into each library's own table."""

from functools import partial

from tests.benchmarks import tables
from tests.benchmarks.harness import OURS, Workload


def sums(table):
    """Any library's table, reduced to its size and the totals of its numeric columns."""
    import pyarrow as pa

    numbers = pa.table(table).to_pandas().select_dtypes("number")
    return [*numbers.shape, *numbers.sum()]


def ours(path):
    from workbench import read

    return partial(read, path()), sums


def by_pandas(path):
    import pandas as pd

    return partial(pd.read_csv, path()), sums


def by_polars(path):
    import polars as pl

    return partial(pl.read_csv, path(), null_values="NA"), sums


def by_pyarrow(path):
    from pyarrow import csv

    return partial(csv.read_csv, path()), sums


READERS = {OURS: ours, "pandas": by_pandas, "Polars": by_polars, "pyarrow": by_pyarrow}

Workload(
    "read-flights",
    "31 MB of integers, text and times",
    {name: partial(prepare, tables.flights_csv) for name, prepare in READERS.items()},
    repeats=9,
)

for size, rows in {"5m": 5_000_000, "500k": 500_000}.items():
    Workload(
        f"read-floats-{size}",
        f"{rows // 10_000} MB of floats, which make a table of {rows * 80 // 10**6} MB",
        {
            name: partial(prepare, partial(tables.floats_csv, rows))
            for name, prepare in READERS.items()
        },
        repeats=3,
    )
