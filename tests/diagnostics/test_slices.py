import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import workbench as wb

ROWS = 4000


class Zero:
    """The target is this model's residual."""

    def predict(self, table):
        return np.zeros(len(table))


class Never:
    classes_ = (False, True)

    def predict(self, table):
        return np.zeros(len(table), dtype=bool)

    def predict_proba(self, table):
        return np.tile([0.9, 0.1], (len(table), 1))


def columns(rows=ROWS, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "x": random.random(rows),
            "gappy": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
            "month": random.integers(1, 13, rows),
            "age": random.integers(18, 90, rows),
            "land": random.choice(["NO", "PE", "IN", "KE"], rows),
            "on": random.random(rows) < 0.5,
            "day": pd.Timestamp("2024") + pd.to_timedelta(random.integers(0, 300, rows), unit="D"),
        }
    )


T = columns()
LUCK = np.random.default_rng(1).random(ROWS)


def slices(is_weak, **options):
    return wb.diagnose(Never(), T, np.where(is_weak, 0.6, 0.05) > LUCK).slices(**options)


def selected(conditions):
    mask = np.ones(ROWS, dtype=bool)
    for name, condition in conditions.items():
        low, high = condition.get("between", (None, None))
        mask &= T[name].isna() if "missing" in condition else T[name].notna()
        mask &= T[name].isin(condition["values"]) if "values" in condition else True
        mask &= (True if low is None else T[name] >= low) & (
            True if high is None else T[name] < high
        )
    return mask


WEAK = {
    "land = PE": T.land == "PE",
    "gappy is missing": T.gappy.isna(),
    "6 ≤ month ≤ 8": T.month.between(6, 8),
    "month ≥ 11": T.month >= 11,
    "month = 1": T.month == 1,
    "land = KE and on = True": (T.land == "KE") & T.on,
    "month ≤ 3 and land = NO": (T.month <= 3) & (T.land == "NO"),
}


@pytest.mark.parametrize(("words", "is_weak"), WEAK.items(), ids=WEAK)
@pytest.mark.parametrize("metric", ["error_rate", "log_loss"])
def test_a_planted_slice_is_the_only_one_listed(words, is_weak, metric):
    result = slices(is_weak, metric=metric)
    assert list(result.table["slice"]) == [words]
    assert_array_equal(result.rows(0)["row"], np.flatnonzero(is_weak))
    assert_array_equal(selected(result.conditions(0)), is_weak)
    is_wrong = np.where(is_weak, 0.6, 0.05) > LUCK
    losses = is_wrong if metric == "error_rate" else -np.log(np.where(is_wrong, 0.1, 0.9))
    expected = [is_weak.sum(), losses[is_weak].mean(), losses[~is_weak].mean()]
    assert list(result.table.loc[0, ["rows", metric, "elsewhere"]]) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["x", "age", "day"])
def test_a_weak_range_is_found_and_its_condition_selects_its_rows(name):
    is_weak = T[name].rank(pct=True).between(0.6, 0.8)
    result = slices(is_weak)
    found = selected(result.conditions(0))
    assert list(result.conditions(0)) == [name]
    assert_array_equal(result.rows(0)["row"], np.flatnonzero(found))
    assert (found != is_weak).mean() < 0.02


def test_separate_weak_slices_are_each_listed():
    is_weak = T.gappy.isna() | (T.month == 4)
    assert set(slices(is_weak).table["slice"]) == {"gappy is missing", "month = 4"}
    assert len(slices(is_weak, limit=1).table) == 1
    assert list(slices(is_weak, columns="month").table["slice"]) == ["month = 4"]


def test_a_worse_pocket_inside_a_weak_slice_comes_first():
    is_wrong = np.where(T.on, np.where(T.land == "NO", 0.9, 0.4), 0.1) > LUCK
    found = wb.diagnose(Never(), T, is_wrong).slices().table["slice"]
    assert list(found) == ["land = NO and on = True", "on = True"]


@pytest.mark.parametrize("kind", ["rare mistakes", "long-tailed errors"])
def test_chance_makes_no_slice(kind):
    for seed in range(15):
        random, table = np.random.default_rng(100 + seed), columns(600, seed)
        if kind == "rare mistakes":
            result = wb.diagnose(Never(), table, random.random(600) < 0.03).slices()
        else:
            result = wb.diagnose(Zero(), table, random.standard_t(2, 600)).slices(metric="mse")
        assert result.table.empty
        assert "none worse than chance" in repr(result)


def test_a_regression_is_sliced_by_its_absolute_error():
    residuals = (LUCK - 0.5) * np.where(T.land == "IN", 2, 1)
    (row,) = wb.diagnose(Zero(), T, residuals).slices().table.itertuples()
    assert (row.slice, row.mae) == (
        "land = IN",
        pytest.approx(abs(residuals[T.land == "IN"]).mean()),
    )
    assert row.low < row.mae < row.high


def test_what_could_not_be_searched_is_said():
    assert "equally well" in repr(wb.diagnose(Zero(), T, np.zeros(ROWS)).slices())
    assert "no slice reaches 20 rows" in repr(wb.diagnose(Zero(), T.head(9), LUCK[:9]).slices())
    wide = np.random.default_rng(0).integers(0, 2, (200, 25))
    assert "20 columns of 25" in wb.diagnose(Zero(), wide, LUCK[:200]).slices().notes[0]


def test_odd_columns_stop_nothing():
    table = {
        "infinite": np.where(LUCK < 0.3, np.inf, np.where(LUCK > 0.7, -np.inf, LUCK)),
        "huge": (LUCK - 0.5) * 1.7e308 * 2,
        "tiny": LUCK * 1e-320,
        "mostly zero": np.where(LUCK < 0.99, 0, LUCK),
        "empty": [None] * ROWS,
        "key": [f"k{row}" for row in range(ROWS)],
        "constant": [7] * ROWS,
        "wait": pd.to_timedelta(T.age, unit="h"),
        "on": T.on,
    }
    assert list(wb.diagnose(Never(), table, T.on).slices().table["slice"]) == ["on = True"]
