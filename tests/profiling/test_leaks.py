import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import workbench as wb
from workbench.profiling import find_copies, find_leaks
from workbench.profiling.leaks._fits import Lineup, fit_lineups

ROWS = 2000
START = pd.Timestamp("2024-01-01")
LANDS = np.array(["NO", "PE", "IN", "KE", "JP", "NZ"])


def columns(rows=ROWS, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": random.normal(size=rows),
            "b": random.normal(size=rows),
            "p": random.lognormal(3, 0.8, rows),
            "q": random.lognormal(1, 0.8, rows),
            "n": random.integers(0, 40, rows),
            "on": random.random(rows) < 0.5,
            "up": random.random(rows) < 0.4,
            "home": random.choice(LANDS, rows),
            "away": random.choice(LANDS, rows),
            "day": START + pd.to_timedelta(random.integers(0, 700, rows), unit="D"),
        }
    )


T = columns()
HIDDEN = columns(seed=1)
NOISE, WOBBLE = HIDDEN.a, HIDDEN.b
LUCK = pd.Series(np.random.default_rng(2).random(ROWS))
WAIT = pd.to_timedelta(HIDDEN.n, unit="D")
YES = NOISE > 0.5
RARE = LUCK < 0.006
THREE = pd.cut(NOISE, [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"]).astype(str)


def search(table, target):
    return find_leaks(wb.Frame(table), wb.Column(target), "y")


def leaks(table, target):
    found = search(table, target).findings
    return [(item.columns, item.evidence["how"]) for item in found if item.kind == "leak"]


SINGLES = {
    "cause of a threshold": (YES, NOISE, "values"),
    "noisy copy": (YES, YES + WOBBLE / 5, "values"),
    "copy with slips": (YES, YES ^ (LUCK < 0.015), "values"),
    "middle of a range": (NOISE.abs() < 0.5, NOISE, "values"),
    "amount that is otherwise zero": (YES, HIDDEN.p * YES, "values"),
    "scattered codes": (HIDDEN.n % 3 == 0, HIDDEN.n * 17, "values"),
    "many labels": (YES, YES.astype(str).str[0].radd(HIDDEN.n.astype(str) + "x"), "values"),
    "prefix of a key": (YES, [f"{'RA'[yes]}-{row}" for row, yes in enumerate(YES)], "values"),
    "number as text": (YES, NOISE.astype(str), "values"),
    "date": (YES, T.day + pd.to_timedelta(800 * YES, unit="D") + WAIT, "values"),
    "mostly missing": (YES, NOISE.where(LUCK < 0.2), "values"),
    "infinities": (YES, WOBBLE.mask(YES, np.inf), "values"),
    "rare class": (RARE, RARE + WOBBLE / 20, "values"),
    "three classes": (THREE, NOISE, "values"),
    "forty classes": (HIDDEN.n.astype(str) + "x", HIDDEN.n + LUCK / 2, "values"),
    "one of three classes": (THREE, THREE == "mid", "derived"),
    "quantity with noise": (NOISE, NOISE + WOBBLE / 15, "values"),
    "logarithm": (HIDDEN.p**3, np.log(HIDDEN.p), "values"),
    "long tail with noise": (HIDDEN.p**2, HIDDEN.p**2 + 100 * WOBBLE, "values"),
    "date of a quantity": (HIDDEN.n + 0.5, START + WAIT, "values"),
    "band of a quantity": (NOISE, THREE, "derived"),
    "gaps": (YES, WOBBLE.where(YES), "gaps"),
    "gaps in text": (YES, HIDDEN.home.mask(YES ^ (LUCK < 0.01)), "gaps"),
    "gaps in a constant": (YES, pd.Series("paid", T.index).where(YES), "gaps"),
    "gaps in a date": (RARE, HIDDEN.day.where(RARE), "gaps"),
    "present for some of a class": (YES, WOBBLE.where(YES & (LUCK < 0.6)), "gaps"),
    "gaps for one of three": (THREE, WOBBLE.mask(THREE == "mid"), "gaps"),
    "gaps for a quantity": (NOISE, WOBBLE.mask(NOISE > 1), "gaps"),
}


@pytest.mark.parametrize(("target", "column", "how"), SINGLES.values(), ids=SINGLES)
def test_a_leaking_column_is_named_alone(target, column, how):
    assert leaks(T.assign(x=column), target) == [(["x"], how)]


PAIRS = {
    "difference": (T.a > T.b, {}, "a b", "difference"),
    "difference with slips": ((T.a > T.b) ^ (LUCK < 0.015), {}, "a b", "difference"),
    "small difference": (YES, {"x": T.p + NOISE / 100}, "p x", "difference"),
    "rare difference": (RARE, {"x": T.p + RARE + LUCK / 10}, "p x", "difference"),
    "ratio": (T.p / T.q > 9, {}, "p q", "ratio"),
    "product": (T.a * T.b > 0.2, {}, "a b", "product"),
    "weighted sum": (T.a + 0.07 * T.n > 1.5, {}, "a n", "weighted sum"),
    "dates": (HIDDEN.n > 30, {"x": T.day + WAIT}, "day x", "difference"),
    "dates as text": (HIDDEN.n > 30, {"x": (T.day + WAIT).astype(str)}, "day x", "difference"),
    "with gaps": (YES, {"x": (T.p + NOISE).where(LUCK < 0.6)}, "p x", "difference"),
    "either but not both": (T.on ^ T.up, {}, "on up", None),
    "quadrants": ((T.a > 0.3) ^ (T.p > 18), {}, "a p", "combination"),
    "corner": ((T.a > 0.3) & (T.p > 18), {}, "a p", "combination"),
    "disc": (T.a**2 + T.b**2 < 1.3, {}, "a b", "combination"),
    "limit for each land": (
        T.a > T.home.map(dict(zip(LANDS, [-1, 1, 0, 2, -2, 0.5], strict=True))),
        {},
        "a home",
        "combination",
    ),
    "same text": (T.home == T.away, {}, "home away", "agreement"),
    "table of texts": ((T.home < "K") ^ (T.away < "O"), {}, "home away", "combination"),
    "three classes": (THREE, {"x": T.p + NOISE}, "p x", "difference"),
    "quantity by difference": (NOISE, {"x": T.p + NOISE}, "p x", "difference"),
    "quantity by ratio": (HIDDEN.p, {"x": T.q * HIDDEN.p}, "q x", "ratio"),
    "quantity by product": (T.p * T.n, {}, "p n", "product"),
    "quantity by dates": (HIDDEN.n + 0.5, {"x": T.day + WAIT}, "day x", "difference"),
    "quantity by a sign": (T.a.where(T.on, -T.a), {}, "a on", "combination"),
}


@pytest.mark.parametrize(("target", "added", "names", "how"), PAIRS.values(), ids=PAIRS)
def test_a_leaking_pair_is_named_and_nothing_else(target, added, names, how):
    ((found, way),) = leaks(T.assign(**added), target)
    assert found == names.split()
    assert how in (None, way)


def walk(seed):
    return np.random.default_rng(seed).normal(size=ROWS).cumsum()


SUBJECT = np.arange(ROWS) // 10

INNOCENT = {
    "noise": (YES, {}),
    "rare noise": (RARE, {}),
    "AUC of 0.98": (YES, {"x": 2.9 * YES + WOBBLE}),
    "right 19 times in 20": (YES, {"x": YES ^ (LUCK < 0.05)}),
    "strong for a rare class": (RARE, {"x": 3 * RARE + WOBBLE}),
    "two strong columns": (T.a + T.b + NOISE / 3 > 0, {}),
    "correlation of 0.98": (T.a + NOISE / 5, {}),
    "strong product": (T.a * T.b + NOISE / 4, {}),
    "three exact causes": (T.a + T.b + T.n / 12, {}),
    "telling gaps": (YES, {"x": WOBBLE.mask(np.where(YES, 0.8, 0.1) > LUCK)}),
    "one class apart": (THREE, {"x": 9 * (THREE == "low") + WOBBLE}),
    "wild rows in common": (NOISE.mask(RARE, 1e9), {"x": WOBBLE.mask(RARE, 1e9)}),
    "series in time": (walk(3), {"x": pd.date_range("2020", periods=ROWS)}),
    "series along a rising number": (walk(3), {"x": LUCK.cumsum()}),
    "panel": (walk(4), {"x": np.arange(ROWS) % 200, "land": (np.arange(ROWS) // 200).astype(str)}),
    "repeated subjects": (
        YES[SUBJECT].to_numpy(),
        {"a": T.a[SUBJECT].to_numpy(), "b": T.b[SUBJECT].to_numpy()},
    ),
}


@pytest.mark.parametrize(("target", "added"), INNOCENT.values(), ids=INNOCENT)
def test_an_honest_predictor_is_not_a_leak(target, added):
    assert leaks(T.assign(**added), target) == []


def test_a_shuffled_series_is_not_leaked_by_its_date():
    table = pd.DataFrame({"day": pd.date_range("2020", periods=ROWS), "y": walk(3)})
    table = table.sample(frac=1, random_state=0)
    assert search(table[["day"]], table.y).findings == []


def test_copied_rows_do_not_make_columns_leak():
    table = pd.concat([T.assign(y=YES, key=[f"k{row}" for row in T.index]).head(300)] * 3)
    assert leaks(table.drop(columns="y"), table.y) == []


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "digits"])
def test_the_bundled_tables_have_no_leak(name):
    table = getattr(datasets, f"load_{name}")(as_frame=True)
    assert search(table.data, table.target) == ([], [])


def test_no_column_of_penguins_is_leaked(penguins):
    for name in penguins:
        assert find_leaks(penguins.drop(name), penguins[name], name) == ([], [])


def test_flights_leak_through_one_pair(flights):
    findings = wb.profile(flights.drop("arr_delay"), target="late").findings
    (leak,) = [item for item in findings if item.kind == "leak"]
    assert leak is findings[0]
    assert leak.columns == ["arr_time", "sched_arr_time"]
    assert leak.evidence["rows"] == len(flights) - flights["late"].missing
    assert leak.evidence["alone"] < 0.15 < 0.95 < leak.evidence["strength"]


@pytest.mark.parametrize("rows", [40, 100, 30_000])
def test_leaks_are_found_in_small_and_long_tables(rows):
    table, hidden = columns(rows), columns(rows, seed=1).a
    table = table.assign(x=table.p + hidden / 10, z=hidden)
    for target in (hidden, hidden > 0):
        assert leaks(table, target) == [(["z"], "values"), (["p", "x"], "difference")]


def test_what_a_sample_would_miss_is_found():
    random = np.random.default_rng(0)
    shop = random.integers(0, 6000, 60_000)
    target = random.random(6000)[shop] < 0.3
    table = {"shop": [f"s{n}" for n in shop], "x": np.where(shop < 15, target + shop / 99, np.nan)}
    assert leaks(table, target) == [(["shop"], "values"), (["x"], "values")]


@pytest.mark.parametrize("kind", ["two", "rare", "quantity"])
def test_a_pair_is_found_among_hundreds_of_columns(kind):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 300))).add_prefix("c")
    gap = table.c17 - table.c283
    target = {"two": gap > 0, "rare": gap > 2.8, "quantity": gap}[kind]
    assert leaks(table, target) == [(["c17", "c283"], "difference")]


@pytest.mark.parametrize(("rows", "positives"), [(30, 15), (40, 6), (60, 8), (300, 5)])
def test_chance_makes_no_leak_in_a_small_wide_table(rows, positives):
    random = np.random.default_rng(rows)
    table = pd.DataFrame(random.normal(size=(rows, 200)))
    table.iloc[:, :50] = table.iloc[:, :50].mask(random.random((rows, 50)) < 0.2)
    assert leaks(table, np.arange(rows) < positives) == []


def test_what_was_not_searched_is_said():
    wide = np.random.default_rng(0).normal(size=(50, 1100))
    for table, target, words in [
        (T.head(20), YES[:20], "needs 30 rows"),
        (T, T.index < 3, "on only 3 rows"),
        (T, [f"k{row}" for row in T.index], "no class"),
        (T, HIDDEN.n.astype(str), "20 rarest classes"),
        (wide, wide[:, -1] + wide[:, -2], "first 1,000 of 1,100"),
        (wide[:, :300], np.arange(50) < 6, "Pairs of columns were not searched"),
        (np.repeat(T[["a", "b"]].to_numpy(), 6, axis=1), T.a - T.b, "stopped at 20"),
    ]:
        assert words in " ".join(search(table, target).notes)
    assert "needs 30 rows" in wb.profile(T.head(20), target="on").notes[0]


def test_rows_without_a_target_are_ignored():
    target = YES.astype("boolean").mask(LUCK < 0.5)
    table = T.assign(x=NOISE.mask(LUCK < 0.5, WOBBLE), z=WOBBLE.mask(LUCK < 0.5))
    assert leaks(table, target) == [(["x"], "values")]


def test_the_findings_do_not_depend_on_the_threads(on_threads):
    first, *others = on_threads(lambda: search(T, T.a**2 + T.b**2 < 1.3))
    assert others == [first, first]


def test_a_category_is_predicted_by_its_other_rows():
    groups = NOISE.groupby(T.n)
    others = (groups.transform("sum") - NOISE) / (groups.transform("size") - 1)
    (fit,) = fit_lineups([Lineup(wb.Column(T.n))], [wb.Column(NOISE + T.n)])
    assert fit.errors[0] == pytest.approx(((NOISE - others) ** 2).sum())
    assert fit.variations[0] == pytest.approx((NOISE + T.n).var(ddof=0) * ROWS)


def copies(table, target):
    rows = np.random.default_rng(0).permutation(len(table))
    training, held_out = rows[len(rows) // 5 :], rows[: len(rows) // 5]
    found = find_copies(wb.Frame(table), wb.Column(target), *map(wb.Column, (training, held_out)))
    return found, training, held_out


def test_copies_across_a_split_are_counted_despite_gaps_and_new_keys():
    table = T.assign(a=T.a.mask(LUCK < 0.3), y=YES)
    table = pd.concat([table, table.head(200)], ignore_index=True)
    (finding,), training, held_out = copies(table.drop(columns="y").reset_index(), table.y)
    expected = table.iloc[held_out].merge(table.iloc[training].drop_duplicates())
    assert (finding.kind, finding.evidence["rows"]) == ("duplicate_rows", len(expected))


@pytest.mark.parametrize("names", [list(T), ["on", "home"], ["day", "n"], ["day"]])
def test_rows_that_agree_by_chance_are_not_copies(names):
    assert copies(T[names], YES)[0] == []


def test_separate_events_that_look_alike_are_not_copies():
    assert copies(T.iloc[SUBJECT], YES)[0] == []
