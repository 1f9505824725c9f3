"""Tables and arguments as people really pass them."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, 200).round(3)
    days = pd.date_range("2020-01-01", periods=200)
    kinds = rng.choice(["a", "b"], 200)
    return pd.DataFrame({"x": x, "day": days, "kind": kinds, "y": x + np.arange(200) / 20})


@pytest.fixture
def model(table):
    return wb.train(table, "y", model="linear").model


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(("decimal", "dates"), [(",", "%d/%m/%Y"), (".", "%m/%d/%Y")])
def test_a_short_file_is_read_as_the_training_file_was(table, tmp_path, delimiter, decimal, dates):
    spelling = {"sep": delimiter, "decimal": decimal, "date_format": dates, "index": False}
    table.to_csv(tmp_path / "all.csv", **spelling)
    rows = table.drop(columns="y").iloc[[33, 34]].assign(x=[7.355, 2.213])
    rows.to_csv(tmp_path / "two.csv", **spelling)
    frame = wb.read(tmp_path / "all.csv")
    wb.save(wb.train(frame.head(190), "y", model="linear").model, tmp_path / "model.wb")
    model = wb.load(tmp_path / "model.wb")
    np.testing.assert_array_equal(model.predict(tmp_path / "two.csv"), model.predict(rows))


@pytest.mark.parametrize("name", ["other.csv", "other.parquet"])
def test_a_file_that_is_plainly_spelt_otherwise_is_read_as_it_is(table, tmp_path, name):
    table.to_csv(tmp_path / "all.csv", sep=";", decimal=",", date_format="%d/%m/%Y", index=False)
    model = wb.train(tmp_path / "all.csv", "y", model="linear").model
    wb.Frame(table).write(tmp_path / name)
    np.testing.assert_array_equal(model.predict(tmp_path / name), model.predict(table))


def test_rows_may_be_given_as_records(table, model):
    expected = model.predict(table.head(3))
    records = table.head(3).to_dict("records")
    np.testing.assert_allclose(model.predict(records), expected)
    np.testing.assert_allclose(model.predict(records[0]), expected[:1])
    np.testing.assert_allclose(model.predict(table.iloc[0]), expected[:1])


def test_every_absent_column_is_named_at_once(table, model):
    with pytest.raises(wb.errors.ColumnNotFoundError, match='no column "x" or "kind"; training'):
        model.predict(table[["day"]])


def test_another_feature_is_not_offered_as_the_spelling_of_an_absent_one():
    scaler = wb.preprocessing.StandardScaler().fit({"dose_1": [1, 2], "dose_2": [3, 5]})
    with pytest.raises(wb.errors.ColumnNotFoundError, match='"dose_1"; training had it'):
        scaler.transform({"dose_2": [3]})


def test_values_in_place_of_the_targets_name_are_explained(table):
    with pytest.raises(wb.errors.InvalidTypeError, match="name of one column, not Series"):
        wb.train(table.drop(columns="y"), table["y"])


@pytest.mark.parametrize("categorical", [[4], ["constant", "shop"]])
def test_categorical_picks_among_the_features_as_they_were_given(table, categorical):
    table = table.assign(constant=1, shop=np.arange(200) % 5)
    estimator = wb.models.BoostingRegressor(3, categorical=categorical)
    assert wb.train(table, "y", model=estimator).model.estimator.categorical == ["shop"]


def test_a_note_names_numbers_and_dates_that_are_taken_as_labels(table):
    table = table.assign(
        x=["unknown", *table["x"].astype(str)[1:]],
        iso=table["day"].astype(str),
        day=table["day"].dt.strftime("%d/%m/%Y"),
    )
    notes = [n for n in wb.train(table, "y", epochs=2).notes if "taken as labels" in n]
    assert [note.split()[0] for note in notes] == ['"x"', '"day"']


@pytest.mark.parametrize(
    ("model", "named"),
    [
        ("boosting", ["rare"]),
        ("forest", ["rare"]),
        (wb.models.TreeRegressor(categorical=["number"]), ["rare", "number"]),
        ("linear", []),
        ("mlp", []),
    ],
)
def test_a_note_names_categories_that_trees_mostly_pool(table, model, named):
    numbers = np.arange(200) % 50
    table = table[["y"]].assign(
        rare=[f"c{n}" if row % 4 else None for row, n in enumerate(numbers)],
        number=numbers,
        ordered=pd.Categorical(numbers, ordered=True),
        few=[f"c{n % 25}" for n in numbers],
        long_tail=[f"c{row}" if row % 3 == 0 else "usual" for row in range(200)],
    )
    notes = wb.train(table, "y", model=model).notes
    assert [note.split('"')[1] for note in notes if "too rare for trees" in note] == named


def test_partial_dependence_takes_half_floats(table):
    run = wb.train(table.astype({"x": "float16"}), "y", model="linear")
    assert run.diagnose().partial_dependence("x").table["y"].is_monotonic_increasing


@pytest.mark.parametrize("shape", ["either", "just one", "gaps and a number"])
def test_a_leak_through_the_gaps_of_a_pair_is_found(shape):
    rng = np.random.default_rng(0)
    y, coin = rng.random((2, 2000)) < 0.5
    u, v, noise = rng.random((3, 2000))
    a, b = {
        "either": (np.where(y & coin, 1, np.nan), np.where(y & ~coin, 1, np.nan)),
        "just one": (np.where(coin, u, np.nan), np.where(coin ^ y, v, np.nan)),
        "gaps and a number": (np.where(coin, u, np.nan), v + (coin ^ y)),
    }[shape]
    table = {"a": a, "b": b, "noise": np.where(noise < 0.3, np.nan, noise), "y": y}
    leaks = [f.columns for f in wb.profile(table, target="y").findings if f.kind == "leak"]
    assert leaks == [["a", "b"]]


def test_a_categorical_target_is_classes_however_many_numbers_it_has(table):
    table = table.assign(y=pd.Categorical(np.arange(200) % 15))
    assert wb.train(table, "y", epochs=1).model.classes_.tolist() == list(range(15))


def test_a_target_of_numbers_with_a_stray_word_is_told_the_remedy(table):
    with pytest.raises(wb.errors.InvalidValueError, match='cast it to "float"'):
        wb.train(table.assign(y=["unknown", *table["y"].astype(str)[1:]]), "y")


@pytest.mark.parametrize("form", ["%b %Y", "%B, %Y", "%m/%Y", "%b-%Y"])
def test_months_with_their_years_are_split_in_order_of_time(table, form):
    months = pd.date_range("2000", periods=200, freq="MS").strftime(form)
    split = wb.split.by_time("month")
    run = wb.train(table.assign(month=months), "y", features=["x"], split=split, model="linear")
    assert run.diagnose().rows()["row"].to_list() == list(range(160, 200))


def test_a_search_that_cannot_be_saved_says_what_can(table, tmp_path):
    search = wb.tune(table, "y", model="linear", trials=1)
    with pytest.raises(wb.errors.InvalidTypeError, match=r"save its \.model"):
        wb.save(search, tmp_path / "search.wb")
