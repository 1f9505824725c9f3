import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition

from workbench.models import PCA


def table(rows, columns, least=0.1):
    """Its singular values fall evenly, on a log scale, from 10 to `10 * least`."""
    rng, rank = np.random.default_rng(0), min(rows - 1, columns)
    left = rng.normal(size=(rows, rank))
    left, right = (
        np.linalg.qr(each)[0] for each in (left - left.mean(0), rng.normal(size=(columns, rank)))
    )
    return left * np.geomspace(10, 10 * least, rank) @ right.T + rng.normal(size=columns)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("shape", [(400, 13), (50, 131), (400, 130), (130, 400)])
@pytest.mark.parametrize(("count", "whiten"), [(3, False), (12, True), (0.99, False)])
def test_agrees_with_scikit_learn(shape, count, whiten):
    X = table(*shape)
    ours = PCA(count, whiten=whiten).fit(X)
    theirs = decomposition.PCA(count, whiten=whiten, svd_solver="full").fit(X)
    for name in (name for name in vars(theirs) if name.endswith("_")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-10, err_msg=name)
    assert_allclose(along := ours.transform(X), theirs.transform(X), atol=1e-10)
    assert_allclose(ours.inverse_transform(along), theirs.inverse_transform(along), atol=1e-10)
    if not whiten:
        assert_allclose(ours.score_samples(X), theirs.score_samples(X), rtol=1e-9)
        assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-6)


@pytest.mark.parametrize("least", [1, 1e-300], ids=["all equal", "steep"])
def test_a_few_of_many_components_are_orthonormal_and_keep_their_digits(least):
    X = table(300, 120, least)
    model = PCA(4).fit(X)
    expected = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:4]
    assert_allclose(model.singular_values_, expected, rtol=1e-5)
    assert_allclose(model.components_ @ model.components_.T, np.eye(4), atol=1e-12)


@pytest.mark.parametrize("shape", [(300, 12), (12, 300)])
@pytest.mark.parametrize(("dtype", "least"), [(np.float64, 1e-10), (np.float32, 1e-4)])
def test_small_components_keep_their_digits(shape, dtype, least):
    X = table(*shape, least).astype(dtype)
    expected = np.linalg.svd(X - X.mean(axis=0, dtype=float), compute_uv=False)
    assert_allclose(PCA(11).fit(X).singular_values_, expected[:11], rtol=1e-3)


@pytest.mark.parametrize(
    "X",
    [
        table(9, 40),
        np.tile(table(40, 3), 2),
        np.tile(table(3, 9), (2, 1)),
        np.ones((5, 3)),
        np.ones((3, 5)),
    ],
    ids=["wide", "copied columns", "copied rows", "constant", "wide and constant"],
)
@pytest.mark.parametrize("solver", ["full", "randomized"])
def test_all_components_are_orthonormal_and_give_back_the_rows(X, solver):
    model = PCA(whiten=True, svd_solver=solver).fit(X)
    assert_allclose(model.components_ @ model.components_.T, np.eye(min(X.shape)), atol=1e-10)
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-10)


@pytest.mark.parametrize(("scale", "offset"), [(1e25, 0), (1e-25, 0), (1, 1e4)])
def test_float32_of_any_size_gets_the_answer_of_float64(scale, offset):
    X = (table(200, 5) * scale + offset).astype(np.float32)
    expected = decomposition.PCA(3, whiten=True, svd_solver="full").fit_transform(
        X / np.float64(scale)
    )
    assert_allclose(PCA(3, whiten=True).fit_transform(X), expected, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_randomized_solver_finds_the_leading_components(dtype):
    X = table(150, 220, 1e-5).astype(dtype)
    ours, exact = PCA(5, svd_solver="randomized").fit(X), decomposition.PCA(5).fit(X.astype(float))
    assert_allclose(ours.components_, exact.components_, atol=1e-5)
    assert_allclose(ours.explained_variance_ratio_, exact.explained_variance_ratio_, rtol=1e-5)
    assert ours.noise_variance_ == pytest.approx(exact.noise_variance_, rel=1e-5)
