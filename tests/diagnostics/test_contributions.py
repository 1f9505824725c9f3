import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb


def test_contributions_add_up_to_each_prediction(quantity, two):
    model = wb.models.BoostingRegressor(n_estimators=10).fit(quantity.X, quantity.y)
    result = wb.diagnose(model, quantity.X, quantity.y).contributions()
    assert list(result.table) == [*quantity.X, "baseline"]
    assert_allclose(result.table.sum(axis=1), model.predict(quantity.X))
    assert_allclose(
        result.importance[quantity.X.columns], result.table[quantity.X.columns].abs().mean()
    )

    model = wb.models.BoostingClassifier(n_estimators=10).fit(two.X, two.y)
    result = wb.diagnose(model, two.X, two.y).contributions()
    assert "to the log-odds of target = malignant" in repr(result)
    assert_allclose(result.table.sum(axis=1), logit(model.predict_proba(two.X)[:, 1]), atol=1e-9)


def test_contributions_to_one_of_three_classes(three):
    X = three.X.to_numpy()
    model = wb.models.ForestClassifier(n_estimators=5).fit(X, three.y)
    diagnosis = wb.diagnose(model, X, three.y)
    result = diagnosis.contributions(label=2)
    assert "to the probability of target = 2" in repr(result)
    assert_allclose(result.table.sum(axis=1), model.predict_proba(X)[:, 2], atol=1e-6)
    with pytest.raises(wb.WorkbenchError, match="need label="):
        diagnosis.contributions()


def test_a_pipeline_is_explained_at_its_last_step(quantity):
    model = make_pipeline(StandardScaler(), wb.models.TreeRegressor()).set_output(
        transform="pandas"
    )
    result = wb.diagnose(model.fit(quantity.X, quantity.y), quantity.X, quantity.y).contributions()
    assert list(result.table) == [*quantity.X, "baseline"]
    assert_allclose(result.table.sum(axis=1), model.predict(quantity.X))


@pytest.mark.filterwarnings("error")
def test_contributions_are_drawn_for_all_rows_and_for_one():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 22))).add_prefix("c")
    table = table.assign(land=["$\\NO$", "PE"] * 100, baseline=table.c0.mask(table.c0 > 0))
    target = table.c1 + 9.0 * (table.land == "PE")
    model = wb.models.BoostingRegressor(n_estimators=5).fit(table, target)
    result = wb.diagnose(model, table, target).contributions()
    assert list(result.table)[-2:] == ["baseline", "baseline_2"]
    for figure, first in (
        (result.plot(), ["land"]),
        (result.plot(row=1), ["baseline", "land = PE"]),
    ):
        figure.savefig(io.BytesIO(), format="raw", dpi=20)
        assert [text.get_text() for text in figure.axes[0].get_yticklabels()][: len(first)] == first
    with pytest.raises(IndexError, match="row 200 is not among"):
        result.plot(row=200)
