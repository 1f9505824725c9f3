import numpy as np
import pytest
from sklearn.linear_model import Ridge

import workbench as wb
from workbench import linalg
from workbench._native import install_lapack, lib
from workbench.models._design import matrix_from

rng = np.random.default_rng(0)
SHAPES = [(1, 1), (6, 3), (3, 6), (4, 4), (150, 70)]


@pytest.mark.parametrize("shape", SHAPES)
def test_svd_rebuilds_the_matrix_from_orthonormal_factors(shape):
    a = rng.normal(size=shape[::-1]).T[::-1]
    u, s, vt = (factor.numpy() for factor in linalg.svd(a))
    np.testing.assert_allclose(s, np.linalg.svd(a, compute_uv=False))
    np.testing.assert_allclose(u * s @ vt, a, atol=1e-12)
    np.testing.assert_allclose([u.T @ u, vt @ vt.T], [np.eye(min(shape))] * 2, atol=1e-12)


@pytest.mark.parametrize("order", [1, 5, 60])
def test_eigh_reads_the_lower_triangle(order):
    a = rng.normal(size=(order, order))
    values, vectors = (part.numpy() for part in linalg.eigh(a))
    np.testing.assert_allclose(values, np.linalg.eigvalsh(a), atol=1e-12)
    np.testing.assert_allclose(
        vectors * values @ vectors.T, np.tril(a) + np.tril(a, -1).T, atol=1e-12
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("sides", [(), (2,)])
def test_solvers_agree_with_numpy_and_scikit_learn(shape, sides):
    a, b = rng.normal(size=shape), rng.normal(size=(shape[0], *sides))
    before = a.copy(), b.copy()
    np.testing.assert_allclose(linalg.lstsq(a, b), np.linalg.lstsq(a, b)[0])
    np.testing.assert_allclose(linalg.ridge(a, b, 0), np.linalg.lstsq(a, b)[0])
    expected = Ridge(0.3, fit_intercept=False, solver="svd").fit(a, b).coef_.T
    np.testing.assert_allclose(linalg.ridge(a, b, 0.3), expected)
    if shape[0] == shape[1]:
        np.testing.assert_allclose(linalg.solve(a, b), np.linalg.solve(a, b))
    assert all(map(np.array_equal, (a, b), before))


def test_a_repeated_column_shares_its_weight_and_dtypes_are_kept():
    np.testing.assert_allclose(linalg.lstsq([[1, 1], [2, 2]], [2, 4]), [1, 1])
    single = wb.eye(2, dtype="float32")
    results = (*linalg.svd(single), *linalg.eigh(single), linalg.ridge(single, single))
    assert {result.dtype.name for result in results} == {"float32"}
    assert linalg.norm(single * 1e30).item() == pytest.approx(2**0.5 * 1e30)


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (4, 4)])
def test_gradients_pass_finite_differences(shape):
    def of_svd(a):
        u, s, vt = linalg.svd(a)
        # Squares do not depend on the signs that the vectors happen to have.
        return wb.concatenate([(u * u).ravel(), s, (vt * vt).ravel(), (u @ vt).ravel()])

    def of_eigh(a):
        values, vectors = linalg.eigh(a[:3, :3])
        return values + vectors * vectors

    a, b = rng.normal(size=shape), rng.normal(size=shape[0])
    assert wb.gradcheck(of_svd, a)
    assert wb.gradcheck(of_eigh, a)
    assert wb.gradcheck(linalg.lstsq, a, b)
    assert wb.gradcheck(linalg.ridge, a, b)


def test_equal_values_still_have_a_gradient():
    a = wb.tensor(np.eye(3), requires_grad=True)
    (linalg.svd(a)[1].sum() + linalg.eigvalsh(a).sum()).backward()
    np.testing.assert_allclose(a.grad, 2 * np.eye(3))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: linalg.solve([[1, 2], [2, 4]], [1, 2]), "the matrix is singular"),
        (lambda: linalg.solve(np.ones((2, 3)), [1, 2]), "expected a square matrix"),
        (lambda: linalg.lstsq(np.ones((2, 3)), [1, 2, 3]), "as many rows on both sides"),
        (lambda: linalg.svd([[1, np.nan]]), "a matrix that holds nan"),
        (lambda: linalg.lstsq([[1]], [np.inf]), "a matrix that holds inf"),
        (lambda: linalg.eigh(np.ones((0, 0))), "at least one item"),
        (lambda: linalg.svd([1, 2]), "expected a matrix"),
        (lambda: linalg.ridge([1, 2], [1, 2]), "a target for each of its rows"),
        (lambda: linalg.ridge([[1]], [1], -1), "alpha must be at least 0"),
    ],
)
def test_mistakes_are_explained(action, message, capfd):
    with pytest.raises(wb.errors.InvalidValueError, match=message):
        action()
    assert capfd.readouterr() == ("", "")


def test_the_leading_eigenvalues_alone_are_those_of_numpy():
    half = np.random.default_rng(0).normal(size=(40, 40))
    matrix = half + half.T
    install_lapack()
    rows = matrix_from(lib.wb_matrix_leading_eigen, wb.tensor(matrix), 3).numpy()
    vectors, values = rows[:, :-1], rows[:, -1:]
    np.testing.assert_allclose(values[:, 0], np.linalg.eigvalsh(matrix)[-3:])
    np.testing.assert_allclose(vectors @ matrix, vectors * values, atol=1e-12)
    with pytest.raises(wb.WorkbenchError, match="41 eigenvalues need a square"):
        matrix_from(lib.wb_matrix_leading_eigen, wb.tensor(matrix), 41)
