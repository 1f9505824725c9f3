import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

import workbench as wb
from tests.prose import reviews
from workbench.preprocessing import _projections
from workbench.preprocessing._phrase_weights import PhraseWeights
from workbench.preprocessing._projections import predictive, principal
from workbench.preprocessing._target_means import Folds

TABLE = reviews(300)
FOLD = np.arange(300) % 3


@pytest.fixture(params=["sparse", "dense"])
def vectors(request):
    """As the product takes them, and as an array."""
    weights, sparse = PhraseWeights.fit(wb.Column(TABLE.review), 512, 1)
    array = weights.vectors(wb.Column(TABLE.review)).to_scipy().toarray()
    return sparse if request.param == "sparse" else wb.tensor(array), array.astype(float)


def test_principal_components_are_scikit_learns(vectors):
    ours, array = vectors
    expected = PCA(3, svd_solver="full").fit_transform(array)
    # Six rounds of subspace iteration leave this much.
    np.testing.assert_allclose(principal(ours, 3)(ours).numpy(), expected, atol=2e-2)


def test_components_beyond_the_rank_are_zeros():
    two_points = wb.tensor(np.eye(5, dtype="float32")[[0, 1] * 20])
    projection = principal(two_points, 7)
    assert projection(two_points).shape == (40, 7)
    assert len(projection.trimmed().center) == 1
    assert len(principal(two_points[::2], 2).trimmed().center) == 0


def test_scores_run_to_the_end_are_those_of_ridge_regression(vectors, monkeypatch):
    monkeypatch.setattr(_projections, "_LEAST_GAIN", -1)
    ours, array = vectors
    target = TABLE.happy * 3.0 + TABLE.price
    projection, scores = predictive(ours, wb.Column(target), Folds(wb.Column(FOLD), 3))
    target = (target - target.mean()) / target.std(ddof=0)

    def expected(rows):
        ridge = Ridge(_projections._PENALTY).fit(array[rows], target[rows])
        return ridge.predict(array) - target[rows].mean()

    np.testing.assert_allclose(projection(ours).numpy()[:, 0], expected(FOLD >= 0), atol=1e-3)
    for fold in range(3):
        own = fold == FOLD
        np.testing.assert_allclose(scores.numpy()[own, 0], expected(~own)[own], atol=1e-3)
