import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

import workbench as wb
from workbench.models import LinearRegression, Ridge

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    "pandas": lambda X: pd.DataFrame(X).add_prefix("x"),
}


def problem(rows, columns, outputs=(), seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) * rng.uniform(0.5, 2, columns) + rng.normal(size=columns)
    y = X @ rng.normal(size=(columns, *outputs)) + rng.normal(size=(rows, *outputs)) + 3
    return X, y, rng.uniform(0, 2, rows) * (rng.random(rows) > 0.1)


def exact_fit(X, y):
    """The intercept and coefficients, by elimination in fractions."""
    rows = np.vectorize(Fraction, otypes=[object])(np.column_stack([np.ones(len(X)), X, y]))
    system = rows[:, :-1].T @ rows
    for pivot in range(len(system)):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    return system[:, -1].astype(float)


def test_matches_nist_norris(reference_data):
    entry = json.loads((reference_data / "nist" / "certified.json").read_text())["Norris.dat"]
    y, x = np.loadtxt(
        reference_data / "nist" / "Norris.dat", skiprows=entry["first_data_line"] - 1
    ).T
    model = LinearRegression().fit({"x": x}, y)
    assert_allclose([model.intercept_, *model.coef_], entry["coefficients"], rtol=1e-12)
    assert model.score({"x": x}, y) == pytest.approx(entry["r_squared"], rel=1e-14)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("shape", [(700, 1), (300, 53), (21, 150), (30, 30)])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("name", "options"), [("LinearRegression", {}), ("Ridge", {"alpha": 3})])
def test_agrees_with_scikit_learn(name, options, fit_intercept, shape):
    for outputs, is_weighted in [((), False), ((4,), True)]:
        X, y, weights = problem(*shape, outputs)
        ours, theirs = (
            getattr(library, name)(fit_intercept=fit_intercept, **options).fit(
                X, y, weights if is_weighted else None
            )
            for library in (wb.models, linear_model)
        )
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-9)
        assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-9)
        assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-9)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("shape", [(1300, 610), (610, 1300)])
def test_float32_in_any_layout_gets_the_answer_of_float64(layout, shape):
    X, y, _ = problem(*shape)
    X = X.astype(np.float32)
    expected = linear_model.Ridge().fit(X.astype(float), y)
    assert_allclose(Ridge().fit(layout(X), y).coef_, expected.coef_, atol=1e-6)


@pytest.mark.parametrize(("degree", "tolerance"), [(3, 1e-11), (6, 1e-9), (10, 1e-6)])
def test_polynomials_keep_the_digits_that_their_condition_allows(degree, tolerance):
    x = np.linspace(-9, -3, 60)
    X, y = np.vander(x, degree + 1, increasing=True)[:, 1:], np.sin(3 * x)
    model = LinearRegression().fit(X, y)
    assert_allclose([model.intercept_, *model.coef_], exact_fit(X, y), rtol=tolerance)


def test_units_and_offsets_do_not_matter():
    X, y, _ = problem(60, 4)
    X = X * [1e-12, 1, 1e14, 1] + [0, 0, 1.7e18, 1e9]
    assert_allclose(LinearRegression().fit(X, y).coef_, exact_fit(X, y)[1:], rtol=1e-10)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("rows", [200, 8])
def test_dependent_columns_get_the_smallest_coefficients(dtype, rows):
    X, y, _ = problem(rows, 3)
    flags = np.eye(3)[np.arange(rows) % 3]
    X = np.column_stack([X, flags, X[:, 0] * 3 + X[:, 1] + 10, np.full(rows, 0.1)])
    expected = linear_model.LinearRegression().fit(X, y).coef_
    for model in (LinearRegression(), Ridge(0), Ridge(1e-25)):
        assert_allclose(
            model.fit(X.astype(dtype), y).coef_, expected, atol=1e4 * np.finfo(dtype).eps
        )


def test_dependent_columns_beside_a_huge_one_still_fit():
    X, y, _ = problem(100, 3)
    expected = linear_model.LinearRegression().fit(X, y).predict(X)
    X = np.column_stack([X, X[:, 0]]) * [1, 1e18, 1e-15, 1]
    assert_allclose(LinearRegression().fit(X, y).predict(X), expected, atol=1e-9)


@pytest.mark.parametrize("X", [[[1.0, 2.0]], [[1.0], [1.0], [1.0]]])
def test_with_nothing_that_varies_it_predicts_the_mean(X):
    model = LinearRegression().fit(X, np.arange(len(X)) + 5.0)
    assert not model.coef_.any()
    assert model.intercept_ == 5 + (len(X) - 1) / 2


@pytest.mark.parametrize("shape", [(9000, 20), (100, 3000)])
def test_the_bits_do_not_depend_on_the_threads(on_threads, shape):
    X, y, weights = problem(*shape)
    first, *others = on_threads(lambda: Ridge().fit(X, y, weights).predict(X))
    for other in others:
        assert_array_equal(other, first)
