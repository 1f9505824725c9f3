"""Profiling Parquet files that are never held in memory, beside DuckDB and Dask."""

import tempfile
from functools import partial
from multiprocessing.util import Finalize
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import OURS, Workload

FILE_ROWS, COLUMNS = 1_000_000, 10


def files(count):
    """Of correlated normal values. They are made once, and kept among the temporary files."""
    import workbench as wb

    folder = Path(tempfile.gettempdir()) / "workbench-benchmark-scan"
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.parquet" for number in range(count)]
    for number, path in enumerate(paths):
        if not path.exists():
            values = np.random.default_rng(number).normal(size=(COLUMNS, FILE_ROWS)).cumsum(axis=0)
            wb.Frame({f"x{at}": column for at, column in enumerate(values)}).write(path)
    return list(map(str, paths))


def cluster(workers):
    from distributed import Client

    client = Client(n_workers=workers, threads_per_worker=1, dashboard_address="127.0.0.1:0")
    # An exiting contender kills its children, which their nannies would take for a crash.
    Finalize(None, client.close, exitpriority=100)
    return client


def ours(count, workers=0):
    import workbench as wb

    paths, client, profile = files(count), cluster(workers) if workers else None, wb.profile
    return (
        lambda: profile(wb.scan(paths, client=client)),
        lambda found: found.columns[["mean", "std"]].to_numpy(),
    )


def duckdb(count):
    import duckdb

    query = f"SUMMARIZE SELECT * FROM read_parquet({files(count)})"
    return lambda: duckdb.sql(query).df(), lambda found: found[["avg", "std"]].to_numpy(float)


def dask(count):
    import dask.dataframe as dd

    paths, client = files(count), cluster(2)

    def work():
        table = dd.read_parquet(paths)
        return client.gather(client.compute([table.describe(), table.corr()]))

    return work, lambda found: found[0].loc[["mean", "std"]].to_numpy().T


for count in (4, 40):
    contenders = {OURS: partial(ours, count), "DuckDB": partial(duckdb, count)}
    Workload(f"scan-local-{count}m", f"a profile of {count}M x 10 floats", contenders, repeats=2)

Workload(
    "scan-cluster",
    "the same 40M x 10 on two one-thread workers",
    {
        OURS: partial(ours, 40, 2),
        "one worker": partial(ours, 40, 1),
        "Dask, describe and corr": partial(dask, 40),
    },
    repeats=2,
)
