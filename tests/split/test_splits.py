import datetime

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection

import workbench as wb
from workbench.split._folds import as_folds

ROWS = 600


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2020-11-01") + pd.to_timedelta(rng.integers(0, 120, ROWS), unit="D")
    return pd.DataFrame(
        {
            "when": when,
            "year": when.year,
            "month": when.month,
            "day": when.day,
            "iso": when.strftime("%Y-%m-%d"),
            "written": when.strftime("%d/%m/%Y"),
            "person": rng.choice([*map(str, range(40)), None], ROWS),
            "y": rng.random(ROWS) < 0.2,
        }
    )


def divide(split, table, *, strata=None, seed=0):
    frame = wb.Frame(table)
    keys = frame.select(getattr(split, "rule", split).columns)
    made = split._divide(keys, len(frame), strata and frame[strata], seed)
    if isinstance(made, list):
        return [[side.to_numpy() for side in division] for division in made]
    return [side.to_numpy() for side in made]


@pytest.mark.parametrize("columns", ["when", ["year", "month", "day"], "iso", "written"])
def test_the_latest_rows_are_held_out_however_time_is_spelled(table, columns):
    kept, held = divide(wb.split.by_time(columns, 0.25), table)
    assert table.when[kept].max() < table.when[held].min()
    assert len(kept) + len(held) == ROWS
    cuts = [(table.when >= moment).sum() for moment in table.when.unique()]
    assert abs(len(held) - 150) == min(abs(count - 150) for count in cuts)


@pytest.mark.parametrize(
    ("columns", "since"),
    [
        ("when", "2021-01-01"),
        ("when", datetime.date(2021, 1, 1)),
        ("when", np.datetime64("2021-01-01")),
        ("written", pd.Timestamp("2021-01-01")),
        (["year", "month", "day"], 2021),
        (["year", "month", "day"], (2020, 12, np.int64(32))),
    ],
)
def test_rows_from_a_given_moment_are_held_out(table, columns, since):
    split = wb.split.by_time(columns, since=since)
    np.testing.assert_array_equal(divide(split, table)[1], np.flatnonzero(table.year == 2021))
    assert eval(repr(split)) == split


def test_one_crowded_time_still_leaves_rows_on_both_sides():
    assert [len(side) for side in divide(wb.split.by_time("t"), {"t": [1] + [2] * 99})] == [1, 99]
    assert [len(side) for side in divide(wb.split.by_time("t"), {"t": [1] * 99 + [2]})] == [99, 1]


@pytest.mark.parametrize("columns", [["person"], ["month", "day"]])
def test_no_group_is_on_both_sides(table, columns):
    groups = table.groupby(columns, dropna=False).ngroup()
    for seed in range(5):
        kept, held = divide(wb.split.by_group(columns), table, seed=seed)
        assert set(groups[kept]).isdisjoint(groups[held])
        assert abs(len(held) - 120) <= groups.value_counts().max()


def test_whole_days_of_a_datetime_stay_together(table):
    timed = table.assign(when=table.when + pd.to_timedelta(np.arange(ROWS), unit="min"))
    split = wb.split.by_group("when", per="day")
    np.testing.assert_equal(divide(split, timed), divide(wb.split.by_group("when"), table))
    assert eval(repr(split)) == split


def test_named_months_are_in_the_order_of_the_calendar(table):
    named = table.assign(month=table.when.dt.strftime("%b"))
    split = wb.split.by_time(["year", "month"])
    np.testing.assert_equal(divide(split, named), divide(split, table))


def test_groups_of_a_rare_class_are_shared_out():
    table = pd.DataFrame({"g": np.arange(500) // 10}).assign(y=lambda t: t.g < 5)
    for seed in range(10):
        for _, held in divide(wb.split.group_folds("g"), table, strata="y", seed=seed):
            assert table.y[held].sum() == 10


def test_a_huge_group_leaves_no_fold_empty():
    for seed in range(10):
        folds = divide(wb.split.group_folds("g", 3), {"g": [0] * 97 + [1, 2]}, seed=seed)
        assert sorted(len(held) for _, held in folds) == [1, 1, 97]


@pytest.mark.parametrize(
    "folds", [wb.split.k_fold(4), wb.split.stratified(4), wb.split.group_folds("person", 4)]
)
def test_folds_hold_each_row_out_once(table, folds):
    made = divide(folds, table, strata="y")
    assert sorted(np.concatenate([held for _, held in made])) == list(range(ROWS))
    assert all(sorted([*kept, *held]) == list(range(ROWS)) for kept, held in made)
    assert eval(repr(folds)) == folds


def test_stratified_folds_and_draws_keep_the_class_shares(table):
    for folds in (wb.split.stratified(5), wb.split.monte_carlo(5)):
        made = divide(folds, table, strata="y")
        assert all(abs(table.y[held].sum() - table.y.sum() / 5) <= 1 for _, held in made)
        assert len({tuple(held) for _, held in made}) == 5


def test_time_folds_expand_and_predict_only_the_future(table):
    made = divide(wb.split.time_folds("when", 3), table)
    for (kept, held), (next_kept, _) in zip(made, [*made[1:], (range(ROWS), None)], strict=True):
        assert table.when[kept].max() < table.when[held].min()
        assert sorted([*kept, *held]) == list(next_kept)


def test_a_scikit_learn_splitter_gives_its_own_folds(table):
    splitter = model_selection.StratifiedKFold(3, shuffle=True, random_state=1)
    np.testing.assert_equal(
        divide(as_folds(splitter), table, strata="y"), list(splitter.split(table, table.y))
    )
    folds = wb.split.using(model_selection.LeaveOneGroupOut(), groups=["year", "month"])
    assert [table.month[held].unique().tolist() for _, held in divide(folds, table)] == [
        [11],
        [12],
        [1],
        [2],
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: wb.split.by_time([]), "name at least one column"),
        (lambda: wb.split.by_group(np.arange(3)), "takes the names of columns"),
        (lambda: wb.split.by_time("when", 0.2, since=3), "either share or since"),
        (lambda: wb.split.by_time("year", since=(1, 2)), "since has 2 values, for 1 column"),
        (lambda: wb.split.by_time("when", since=pd.NaT), "since must be a date"),
        (lambda: wb.split.by_time("when", since="2030-01-01"), "no row with a target is at or"),
        (lambda: wb.split.by_time("when", since="soon"), '"soon" is not a datetime'),
        (lambda: wb.split.by_time("colour"), 'text such as "blue", which has no order in time'),
        (lambda: wb.split.by_group("when", per="week"), 'per must be "year", "month", "day" or'),
        (lambda: wb.split.by_group("year", per="day"), 'column "year".*datetime'),
        (lambda: wb.split.k_fold(1), "folds must be at least 2"),
        (lambda: wb.split.group_folds("year"), "needs at least 5 groups with a target"),
        (lambda: wb.split.time_folds("year", 2), "needs at least 3 different times"),
        (lambda: as_folds(model_selection.GroupKFold()), "name the groups with wb.split.using"),
        (lambda: as_folds("five"), "folds are a number"),
    ],
)
def test_mistakes_are_one_clear_error(table, make, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        divide(make(), table.assign(colour=["red", "blue"] * 300))
