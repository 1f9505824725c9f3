import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb

pytestmark = pytest.mark.usefixtures("every_isa")


def cramers_v(x, y):
    """With Bergsma's correction."""
    counts = pd.crosstab(x, y).to_numpy()
    n, (r, k) = counts.sum(), counts.shape
    phi = stats.chi2_contingency(counts, correction=False)[0] / n - (r - 1) * (k - 1) / (n - 1)
    return np.sqrt(max(0, phi) / min(size - (size - 1) ** 2 / (n - 1) - 1 for size in (r, k)))


def correlation_ratio(groups, values):
    """The root of Kelley's epsilon squared."""
    within = ((values - values.groupby(groups).transform("mean")) ** 2).sum()
    return np.sqrt(max(0, 1 - within / (len(values) - groups.nunique()) / values.var()))


@pytest.mark.parametrize(("rows", "levels"), [(40, 3), (3000, 7), (20_000, 1500)])
def test_each_kind_of_pair_equals_its_definition(rows, levels):
    rng = np.random.default_rng(rows)
    codes = rng.integers(levels, size=rows)
    table = pd.DataFrame(
        {
            "a": codes.astype(str),
            "b": ((codes + rng.integers(2, size=rows)) % levels).astype(str),
            "x": 1e9 + codes + levels * rng.normal(size=rows),
            "y": -codes + rng.normal(size=rows),
        }
    ).mask(rng.random((rows, 4)) < 0.1)
    ours = wb.stats.association(table)
    ab, ax, xy = (table[list(names)].dropna() for names in ("ab", "ax", "xy"))
    assert ours.loc["a", "b"] == pytest.approx(cramers_v(ab.a, ab.b), abs=1e-9)
    assert ours.loc["a", "x"] == pytest.approx(correlation_ratio(ax.a, ax.x), abs=1e-6)
    assert ours.loc["x", "y"] == pytest.approx(abs(stats.spearmanr(xy.x, xy.y)[0]), abs=1e-12)
    assert ours.equals(ours.T)


def test_shared_gaps_are_no_association():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "a": rng.choice(list("pqr"), 9000),
            "b": rng.choice(list("st"), 9000),
            "x": rng.random(9000),
        }
    )
    table.iloc[::2] = None
    assert wb.stats.association(table).loc["a", ["b", "x"]].max() < 0.04
    assert (wb.stats.missing_together(table) == 1).all(axis=None)


def test_identifiers_score_nothing_and_constants_are_undefined():
    table = {
        "id": [f"r{n}" for n in range(60)],
        "k": list("ab") * 30,
        "x": range(60),
        "c": ["c"] * 60,
    }
    ours = wb.stats.association(table)
    assert ours.loc["id", ["k", "x"]].tolist() == [0, 0]
    assert ours.loc["c"].isna().all()


def test_missing_together_is_the_jaccard_index(flights, flights_by_pandas):
    ours, gaps = wb.stats.missing_together(flights), flights_by_pandas.isna()
    assert set(ours) == set(gaps.columns[gaps.any()])
    for name in ours:
        both, either = gaps[name] & gaps.tailnum, gaps[name] | gaps.tailnum
        assert ours.loc[name, "tailnum"] == pytest.approx(both.sum() / either.sum())
    assert wb.stats.missing_together({"x": [1]}).empty
