"""Reshaping 10 million rows with 100,000 keys, and a tenth of that, each in its own table."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import OURS, Workload


def make_tables(rows, spread):
    """`spread` scatters the keys over the 64-bit range, where they have to be hashed."""
    rng = np.random.default_rng(0)
    keys = rng.integers(0, 2**62, 100_000) if spread else rng.permutation(100_000)
    left = {"key": rng.choice(keys, rows), "value": rng.normal(size=rows)}
    return left, {"key": keys, "extra": rng.normal(size=len(keys))}


def ours(operation, rows, spread):
    from workbench import Frame

    left, right = map(Frame, make_tables(rows, spread))
    work = {
        "group": lambda: left.group_by("key").agg(value=("value", "mean")),
        "join": lambda: left.join(right, on="key", how="left"),
        "sort": lambda: left.sort("value"),
    }[operation]
    return work, lambda frame: [frame[name].to_numpy()[::997] for name in frame]


def by_polars(operation, rows, spread):
    import polars as pl

    left, right = map(pl.DataFrame, make_tables(rows, spread))
    work = {
        "group": lambda: left.group_by("key").agg(pl.col("value").mean()),
        "join": lambda: left.join(right, on="key", how="left"),
        "sort": lambda: left.sort("value", maintain_order=True),
    }[operation]

    def answer(table):
        # Polars is spared putting its rows in order, so they are matched up here.
        if operation == "join":
            table = left.join(table.drop("key"), on="value", maintain_order="left")
        return (table.sort("key") if operation == "group" else table).to_numpy()[::997].T

    return work, answer


TITLES = {"group": "a mean for each key", "join": "a left join", "sort": "a stable sort by a float"}
SIZES = {"10m": (10**7, False), "10m-spread": (10**7, True), "1m": (10**6, False)}

for operation, title in TITLES.items():
    for size, settings in SIZES.items():
        if (operation, size) != ("sort", "10m-spread"):
            contenders = {OURS: ours, "Polars": by_polars}
            prepared = {
                name: partial(make, operation, *settings) for name, make in contenders.items()
            }
            Workload(f"{operation}-{size}", title, prepared)
