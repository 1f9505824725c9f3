import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information

import workbench as wb


@pytest.mark.parametrize(("levels", "classes"), [(3, 2), (40, 5), (900, 300)])
def test_categories_equal_scikit_learn(levels, classes):
    rng = np.random.default_rng(levels)
    x = rng.integers(0, levels, 3000)
    y = np.where(rng.random(3000) < 0.5, x % classes, rng.integers(0, classes, 3000))
    table = {"x": x.astype(str), "y": y.astype(str)}
    plain = mutual_info_score(x, y)
    chance = expected_mutual_information(contingency_matrix(x, y, sparse=True), 3000)
    assert wb.stats.mutual_info(table, "y", corrected=False)["x"] == pytest.approx(plain, abs=1e-12)
    assert wb.stats.mutual_info(table, "y")["x"] == pytest.approx(plain - chance, abs=1e-9)


def test_numbers_are_cut_into_bins_of_equal_count():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=4000)
    y = x + rng.normal(size=4000)
    expected = mutual_info_score(pd.qcut(x, 8, labels=False), pd.qcut(y, 8, labels=False))
    found = wb.stats.mutual_info({"x": x, "y": y}, "y", bins=8, corrected=False)
    assert found["x"] == pytest.approx(expected, abs=1e-12)


def test_constants_row_numbers_and_identifiers_do_not_win():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 5000)
    table = {
        "constant": np.ones(5000),
        "row": np.arange(5000),
        "id": np.arange(5000).astype(str),
        "weak": y + 3 * rng.normal(size=5000),
        "y": y,
    }
    scores = wb.stats.mutual_info(table, "y")
    assert scores.index[0] == "weak"
    assert (scores["constant"], scores["id"]) == (0, 0)
    assert scores["row"] < 0.002


def test_gaps_are_a_bin_but_rows_without_a_target_are_left_out():
    table = {"x": [None, 1.0] * 50 + [1.0] * 30, "y": [0, 1] * 50 + [None] * 30}
    assert wb.stats.mutual_info(table, "y", corrected=False)["x"] == pytest.approx(np.log(2))


def test_flights_ranking(flights):
    ranking = wb.stats.mutual_info(flights, "late")
    assert list(ranking.index[:2]) == ["arr_delay", "dep_delay"]
    assert ranking.is_monotonic_decreasing
    assert ranking["year"] == 0


def test_mistakes_are_explained():
    with pytest.raises(KeyError, match='did you mean "late"'):
        wb.stats.mutual_info({"late": [1]}, "lat")
    with pytest.raises(ValueError, match='the target "y" is missing on every row'):
        wb.stats.mutual_info({"x": [1], "y": [None]}, "y")


def test_integer_codes_score_as_their_labels_would():
    codes = np.random.default_rng(0).integers(0, 40, 5000)
    scores = wb.stats.mutual_info({"int": codes, "text": codes.astype(str), "y": codes % 2}, "y")
    assert scores["int"] == pytest.approx(scores["text"])
