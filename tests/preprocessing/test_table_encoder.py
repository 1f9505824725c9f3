import numpy as np
import pandas as pd
import pytest
import sklearn.preprocessing
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

import workbench as wb
from workbench.preprocessing import TableEncoder

ROWS = 900
OUTPUTS = ["dense", "codes", "native"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "x": np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(5, 2, ROWS)),
            "few": rng.choice(["a", "b", None], ROWS),
            "many": rng.integers(60, size=ROWS).astype(str),
            "grade": pd.Categorical(rng.integers(3, size=ROWS)),
            "when": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(10**8, size=ROWS), "s"),
            "wait": pd.to_timedelta(rng.integers(100, size=ROWS), "min"),
            "id": [f"row {row}" for row in range(ROWS)],
            "same": 1,
        },
        index=np.arange(ROWS)[::-1],
    )


@pytest.fixture(scope="module")
def y(table):
    return table.many.astype(int).to_numpy() + np.random.default_rng(1).normal(size=ROWS)


def named(**options):
    return TableEncoder(**options).set_output(transform="pandas")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("dense", "scale one-hot target one-hot date scale drop drop"),
        ("codes", "scale codes codes codes date scale drop drop"),
        ("native", "keep keep keep keep date keep drop drop"),
    ],
)
def test_each_column_gets_a_treatment_that_is_shown(table, y, output, expected):
    encoder = TableEncoder(output=output).fit(table, y)
    assert encoder.treatments_ == dict(zip(table, expected.split(), strict=True))
    assert encoder.describe().treatment.to_dict() == encoder.treatments_
    assert encoder.describe().reason["many"] == "60 values"
    assert 'Left out for being different on every row: "id".' in encoder.explain()
    assert len(encoder.sources_) == encoder.transform(table[encoder.columns_]).shape[1]


def test_dense_features_equal_their_definitions(table, y):
    found = named().fit_transform(table, y)
    assert np.isfinite(found).all(axis=None)
    assert found.index.equals(table.index)
    x = table.x
    np.testing.assert_allclose(found.x, (x.fillna(x.median()) - x.mean()) / x.std(), atol=1e-12)
    np.testing.assert_array_equal(found.x_missing, x.isna())
    flags = pd.get_dummies(table.few, dummy_na=True)
    np.testing.assert_array_equal(found[["few_a", "few_b", "few_missing"]], flags)
    hours = 2 * np.pi * table.when.dt.hour / 24
    np.testing.assert_allclose(found.when_hour_cos, np.cos(hours), atol=1e-13)


def test_training_rows_are_target_encoded_out_of_fold(table, y):
    found = named(cv=KFold(4)).fit_transform(table, y).many
    theirs = sklearn.preprocessing.TargetEncoder(target_type="continuous")
    expected = np.concatenate(
        [
            theirs.fit(table[["many"]].iloc[train], y[train]).transform(table[["many"]].iloc[test])
            for train, test in KFold(4).split(y)
        ]
    )[:, 0]
    np.testing.assert_allclose(found, (expected - expected.mean()) / expected.std(ddof=1))


def test_each_class_gets_an_encoding_and_no_target_gives_frequencies(table):
    labels = np.array(["p", "q", "r"])[np.arange(ROWS) % 3]
    assert list(named().fit_transform(table[["many"]], labels)) == ["many_p", "many_q", "many_r"]
    counts = table.many.map(table.many.value_counts())
    found = named().fit_transform(table[["many"]]).many
    np.testing.assert_allclose(found, (counts - counts.mean()) / counts.std(), atol=1e-12)


def test_codes_leave_zero_for_missing_and_unseen():
    encoder = TableEncoder(output="codes").fit({"c": ["b", "a", "b"], "x": [1, 2, 3]})
    assert encoder.category_counts_.tolist() == [3, 0]
    found = encoder.transform({"c": ["a", "b", "new", None], "x": [1, 2, 3, None]})
    assert found.tolist() == [[1, -1], [2, 0], [0, 1], [0, 0]]


def test_native_output_keeps_categories_and_gaps(table):
    found = TableEncoder(output="native").fit_transform(table)
    kept = ["x", "few", "many", "grade"]
    pd.testing.assert_frame_equal(found[kept], table[kept])
    np.testing.assert_array_equal(found.when_weekday, table.when.dt.day_of_week)
    np.testing.assert_array_equal(found.wait, table.wait.dt.total_seconds())
    frame = TableEncoder(output="native").fit_transform(wb.Frame(table))
    pd.testing.assert_frame_equal(frame.to_pandas(), found.reset_index(drop=True))


def test_only_parts_that_came_round_are_used():
    days = {"day": pd.date_range("2021-01-01", periods=30)}
    names = TableEncoder(output="native").fit(days).get_feature_names_out()
    assert names.tolist() == ["day_timestamp", "day_weekday"]


def test_dates_may_come_as_text_on_either_side(table):
    dates, texts = table[["when"]], table[["when"]].astype(str)
    expected = TableEncoder().fit_transform(dates)
    np.testing.assert_allclose(TableEncoder().fit(texts).transform(dates), expected, atol=1e-12)
    np.testing.assert_array_equal(TableEncoder().fit(dates).transform(texts), expected)


@pytest.mark.parametrize("clip", [True, False])
@pytest.mark.parametrize("output", ["dense", "codes"])
def test_anything_new_stays_finite(table, y, output, clip):
    encoder = TableEncoder(output=output, clip=clip).fit(table, y)
    new = {name: [None] * 2 for name in table} | {"x": [np.inf, -np.inf], "many": ["?", None]}
    assert np.isfinite(encoder.transform(new)).all()
    assert len(encoder.transform(table.head(0))) == 0


def test_without_clipping_a_line_extrapolates():
    x = np.arange(50.0)
    encoder = TableEncoder(clip=False)
    model = LinearRegression().fit(encoder.fit_transform({"x": x}), 2 * x)
    assert model.predict(encoder.transform({"x": [1e6]})) == pytest.approx(2e6)
    assert TableEncoder().fit({"x": x}).transform({"x": [1e6]}) < 20


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_treatment_can_be_chosen(output):
    table = {"zip": [10, 20, 10], "x": [1.5, None, 2.5], "z": [1, 2, 3]}
    encoder = named(output=output, treatments={"zip": "one-hot", "x": "keep", "z": "drop"})
    expected = pd.DataFrame({"zip_10": [1.0, 0, 1], "zip_20": [0.0, 1, 0], "x": table["x"]})
    pd.testing.assert_frame_equal(encoder.fit_transform(table), expected)


def test_the_notebook_form_shows_the_choices_and_keeps_names_as_text():
    page = TableEncoder().fit({"<b>x": ["<i>", "b"]})._repr_mimebundle_()["text/html"]
    assert "<td>one-hot</td>" in page
    assert "<b>x" not in page


@pytest.mark.parametrize(
    ("options", "columns", "message"),
    [
        ({"output": "sparse"}, ["x"], 'output must be "dense", "codes" or "native"'),
        ({"treatments": {"fwe": "drop"}}, ["few"], 'no column "fwe"; did you mean "few"'),
        ({"treatments": {"few": "scale"}}, ["few"], 'column "few": .* needs numbers'),
        ({"treatments": {"x": "date"}}, ["x"], 'column "x": .* needs datetimes'),
        ({"treatments": {"x": "log"}}, ["x"], 'column "x": a treatment must be'),
        ({"treatments": {"few": "target"}}, ["few"], "requires y"),
        ({}, ["same"], '"same" never varies'),
        ({}, ["same", "id"], 'nothing to learn from.* every row: "id"'),
    ],
)
def test_mistakes_are_explained(table, options, columns, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        TableEncoder(**options).fit(table[columns])
