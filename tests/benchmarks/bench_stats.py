"""Statistics. Ours starts from a pandas frame, so its times include the conversion."""

from functools import partial

import numpy as np

from tests.benchmarks import tables
from tests.benchmarks.harness import OURS, Workload

FIGURES = ["count", "mean", "std", "min", "q25", "median", "q75", "max", "distinct"]


def our_describe(load):
    from workbench.stats import describe

    return partial(describe, load()), lambda table: table[FIGURES].to_numpy(float).T


def pandas_describe(load):
    table = load()

    def work():
        return table.describe(), table.nunique(), table.skew(), table.kurt()

    return work, lambda parts: np.vstack(parts[:2])


def polars_describe(load):
    import polars as pl

    table = pl.from_pandas(load())

    def work():
        others = (pl.all().n_unique(), pl.all().skew(bias=False), pl.all().kurtosis(bias=False))
        return table.describe(interpolation="linear"), *map(table.select, others)

    def answer(parts):
        count, gaps, *figures = parts[0].drop("statistic").to_numpy()
        return np.vstack([count, *figures, parts[1].to_numpy()[0] - (gaps > 0)])

    return work, answer


def our_correlation(load, method):
    from workbench.stats import correlation

    return partial(correlation, load(), method=method), np.asarray


def pandas_correlation(load, method):
    return partial(load().corr, method), np.asarray


def numpy_pearson():
    return partial(np.corrcoef, np.ascontiguousarray(tables.wide().to_numpy().T)), np.asarray


def polars_spearman():
    import polars as pl

    table = pl.from_pandas(tables.wide())
    return lambda: np.corrcoef(table.select(pl.all().rank()).to_numpy().T), np.asarray


for size, load in {"flights": tables.flights_numbers, "wide": tables.wide}.items():
    cells, repeats = (336_776 * 14, 5) if size == "flights" else (1_000_000 * 50, 3)
    options = {"repeats": repeats, "input_bytes": 8 * cells}
    describers = {OURS: our_describe, "pandas": pandas_describe, "Polars": polars_describe}
    Workload(
        f"describe-{size}",
        "moments, exact quantiles and distinct counts",
        {name: partial(prepare, load) for name, prepare in describers.items()},
        **options,
    )
    for method, name, peer in [
        ("pearson", "NumPy", numpy_pearson),
        ("spearman", "Polars and NumPy", polars_spearman),
    ]:
        contenders = {
            OURS: partial(our_correlation, load, method),
            "pandas": partial(pandas_correlation, load, method),
        }
        # Only pandas handles the gaps in flights pair by pair.
        others = {name: peer} if size == "wide" else {}
        Workload(f"{method}-{size}", "the whole matrix", contenders | others, **options)
