"""What holds for every transformer, found by its being public."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import workbench as wb
from workbench import preprocessing

# A million columns would take long to name.
SMALL = {"HashedTfidf": {"n_features": 16}}

ALL = [getattr(preprocessing, name)(**SMALL.get(name, {})) for name in preprocessing.__all__]
ALL += [preprocessing.TableEncoder(output=output) for output in ("codes", "native")]

TABLE = pd.DataFrame({"a": np.arange(40) % 3, "b": np.arange(40) % 4 / 2}, index=np.arange(40) * 2)
Y = TABLE.a * 1.5 - TABLE.b


@pytest.fixture(params=ALL, ids=repr)
def transformer(request):
    return clone(request.param)


def name_output(transformer):
    """scikit-learn puts no names on a sparse matrix."""
    if not isinstance(transformer, preprocessing.HashedTfidf):
        transformer.set_output(transform="pandas")
    return transformer


def as_table(output):
    return pd.DataFrame(output.toarray(), TABLE.index) if hasattr(output, "toarray") else output


@estimator_checks.parametrize_with_checks(ALL)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_scikit_learn_checks_of_names_and_output(transformer, check):
    check(type(transformer).__name__, transformer)


@pytest.mark.parametrize("form", [pd.DataFrame, wb.Frame, pl.from_pandas, dict])
def test_columns_are_found_by_name_in_any_table(transformer, form):
    name_output(transformer)
    expected = clone(transformer).fit(TABLE, Y).transform(TABLE)
    found = transformer.fit(form(TABLE), Y).transform(form(TABLE.assign(z=1.0)[["z", "b", "a"]]))
    assert transformer.feature_names_in_.tolist() == ["a", "b"]
    pd.testing.assert_frame_equal(as_table(found).set_axis(TABLE.index), as_table(expected))


def test_a_missing_or_retyped_column_is_named(transformer):
    transformer.fit(TABLE, Y)
    with pytest.raises(wb.errors.ColumnNotFoundError, match='no column "b"; did you mean "B"'):
        transformer.transform(TABLE.rename(columns={"b": "B"}))
    with pytest.raises(wb.errors.InvalidTypeError, match='column "b" is text'):
        transformer.transform(TABLE.assign(b="x"))


def test_a_saved_pipeline_keeps_its_names_and_predictions(transformer, tmp_path):
    pipeline = make_pipeline(name_output(transformer), Ridge())
    wb.save(pipeline.fit(wb.Frame(TABLE), Y), tmp_path / "pipeline.wb")
    loaded = wb.load(tmp_path / "pipeline.wb")
    names = getattr(loaded[-1], "feature_names_in_", transformer.get_feature_names_out())
    assert names.tolist() == loaded[:-1].get_feature_names_out().tolist()
    np.testing.assert_array_equal(loaded.predict(TABLE[["b", "a"]]), pipeline.predict(TABLE))


def test_a_fit_that_fails_leaves_the_earlier_one(transformer):
    expected = transformer.fit(TABLE, Y).transform(TABLE)
    with pytest.raises(wb.WorkbenchError, match="no rows"):
        transformer.fit(TABLE[["b"]].head(0), Y.head(0))
    np.testing.assert_array_equal(as_table(transformer.transform(TABLE)), as_table(expected))


def test_a_new_fit_forgets_the_old_names(transformer):
    named = TABLE.rename(columns={"a": "column_names"})
    assert transformer.fit(named, Y).feature_names_in_.tolist() == ["column_names", "b"]
    assert not hasattr(transformer.fit(TABLE.to_numpy(), Y), "feature_names_in_")


def test_scikit_learn_can_split_a_frame_for_a_pipeline():
    pipeline = make_pipeline(preprocessing.TableEncoder(), Ridge())
    expected = cross_val_score(pipeline, TABLE, Y)
    np.testing.assert_array_equal(cross_val_score(pipeline, wb.Frame(TABLE), Y), expected)
