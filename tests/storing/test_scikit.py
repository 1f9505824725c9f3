import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import workbench as wb
from workbench.storing import _scikit

TABLE = pd.DataFrame({"x": [1.0, np.nan, 3, 4, 9, 2], "c": list("abacbc"), "n": [1, 5, 2, 7, 3, 8]})
LABELS = ["no", "yes"] * 3


def test_a_pipeline_over_mixed_columns_predicts_the_same_bits(reloaded):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p)), ["x"]),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        remainder="passthrough",
    )
    pipeline = make_pipeline(columns, SelectKBest(k=4), LogisticRegression()).fit(TABLE, LABELS)
    loaded, new = reloaded(pipeline), TABLE.assign(c="unseen")
    assert loaded.predict_proba(new).tobytes() == pipeline.predict_proba(new).tobytes()
    assert loaded.fit(TABLE, LABELS).predict(TABLE).tolist() == pipeline.predict(TABLE).tolist()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (RandomForestClassifier(), r"sklearn.RandomForestClassifier at Pipeline.steps\[0\]\[1\]"),
        (FunctionTransformer(lambda x: x), r"function <lambda> at Pipeline.steps\[0\]\[1\].func"),
        (FunctionTransformer(np.frompyfunc(abs, 1, 1)), "the function abs"),
    ],
)
def test_a_step_that_needs_pickle_is_named(step, message, path):
    with pytest.raises(wb.errors.InvalidTypeError, match=message):
        wb.save(make_pipeline(step), path)


def test_a_pipelines_cache_of_pickles_is_left_behind(reloaded, tmp_path):
    assert reloaded(make_pipeline(Ridge(), memory=str(tmp_path))).memory is None


def test_another_release_of_scikit_learn_gets_a_warning(path, monkeypatch):
    wb.save(Ridge(), path)
    monkeypatch.setattr(_scikit, "_RELEASE", "99.0")
    with pytest.warns(wb.WorkbenchWarning, match="but this is 99.0"):
        wb.load(path)
