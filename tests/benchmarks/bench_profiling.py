"""Ranking, encoding and profiling, each from a pandas frame."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks import tables
from tests.benchmarks.harness import OURS, Workload

TEXT_COLUMNS = ["carrier", "tailnum", "origin", "dest"]


def signal_and_noise():
    """100,000 x 10 normal values, and a target to which each column adds less than the last."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100_000, 10))).add_prefix("x")
    return table, table @ 0.6 ** np.arange(10) + 0.5 * rng.normal(size=len(table))


def our_neighbours():
    from workbench.stats import mutual_info

    table, y = signal_and_noise()
    return partial(mutual_info, table.assign(y=y), "y", method="knn"), lambda s: s[table.columns]


def their_neighbours():
    from sklearn.feature_selection import mutual_info_regression

    return partial(mutual_info_regression, *signal_and_noise(), n_jobs=-1), np.asarray


def encoding(encoder):
    table = pd.read_csv(tables.flights_csv()).dropna(subset="arr_delay")
    X, y = table[TEXT_COLUMNS], (table.arr_delay > 15).to_numpy()
    # The two deal their own folds, so it is what they learn from all rows that must agree.
    return partial(encoder.fit_transform, X, y), lambda _: encoder.transform(X)


def our_encoding():
    from workbench.preprocessing import TargetEncoder

    return encoding(TargetEncoder())


def their_encoding():
    from sklearn.preprocessing import TargetEncoder

    return encoding(TargetEncoder())


def reporting(write):
    table = pd.read_csv(tables.flights_csv())

    def work():
        with tempfile.TemporaryDirectory() as folder:
            write(table, path := Path(folder, "report.html"))
            return path.read_text(encoding="utf-8")

    return work, lambda page: [text in page for text in (*table, f"{len(table):,}")]


def our_report():
    from workbench import profile

    return reporting(lambda table, path: profile(table).to_html(path))


def their_report():
    from skrub import TableReport

    return reporting(lambda table, path: TableReport(table, verbose=0).write_html(path))


def our_wide_profile():
    from workbench import profile

    return partial(profile, tables.wide()), lambda result: result.shape


def leaking(table, target):
    from workbench import profile

    def named(result):
        (leak,) = [finding for finding in result.findings if finding.kind == "leak"]
        return [table.columns.get_loc(name) for name in leak.columns]

    return partial(profile, table, target=target), named


def our_flight_leaks():
    table = pd.read_csv(tables.flights_csv())
    late = (table.arr_delay > 15).astype("boolean").mask(table.arr_delay.isna())
    return leaking(table.drop(columns="arr_delay").assign(late=late), "late")


def our_wide_leaks():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 500))).add_prefix("x")
    return leaking(table.assign(y=table.x17 > table.x483), "y")


Workload(
    "neighbours",
    "k-nearest-neighbour mutual information, 100,000 x 10",
    {OURS: our_neighbours, "scikit-learn": their_neighbours},
    tolerance=0.01,
    repeats=3,
    input_bytes=100_000 * 11 * 8,
)
Workload(
    "encode-flights",
    "cross-fitted target encoding of four text columns",
    {OURS: our_encoding, "scikit-learn": their_encoding},
    input_bytes=327_346 * (4 * 8 + 14 + 1),  # Four offsets, their characters and the target.
)
Workload("profile-flights", "written as HTML", {OURS: our_report, "skrub": their_report}, repeats=3)
Workload(
    "profile-wide",
    "of a 400 MB table",
    {OURS: our_wide_profile},
    repeats=3,
    input_bytes=400_000_000,
)
Workload("leaks-flights", "a profile that names the pair behind late", {OURS: our_flight_leaks})
Workload(
    "leaks-wide",
    "a profile that finds one pair among 20,000 x 500",
    {OURS: our_wide_leaks},
    repeats=2,
)
