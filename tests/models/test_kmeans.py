import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster, datasets

import workbench as wb
from workbench.models import KMeans


def blobs(rows=900, columns=7, centers=6, spread=4.0):
    return datasets.make_blobs(rows, columns, centers=centers, cluster_std=spread, random_state=0)[
        0
    ]


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("shape", [(900, 7), (333, 1), (70, 600)])
@pytest.mark.parametrize("tol", [0, 1e-2])
def test_from_the_same_centres_it_follows_scikit_learn(shape, tol):
    X = blobs(*shape)
    weights = None if tol else np.random.default_rng(0).uniform(0.1, 2, len(X))
    ours, theirs = (
        kind(9, init=X[:9], tol=tol).fit(X, sample_weight=weights)
        for kind in (KMeans, cluster.KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_array_equal(ours.predict(np.asfortranarray(X)), theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-12)
    assert ours.score(X, sample_weight=weights) == -ours.inertia_
    assert_allclose(ours.transform(X), cdist(X, ours.cluster_centers_), rtol=1e-9)


def test_its_starts_are_as_good_as_those_of_scikit_learn():
    X = blobs(600, 4, centers=20, spread=0.7)
    ours, theirs = (
        np.mean([kind(20, random_state=seed).fit(X).inertia_ for seed in range(20)])
        for kind in (KMeans, cluster.KMeans)
    )
    assert ours < 1.05 * theirs


def test_more_starts_never_do_worse():
    X = blobs(600, 4, centers=20, spread=0.7)
    inertias = [KMeans(20, init="random", n_init=count).fit(X).inertia_ for count in (1, 3, 12)]
    assert inertias[0] >= inertias[1] >= inertias[2] < inertias[0]


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 1e9), (np.float32, 1e4)])
def test_rows_far_from_zero_cluster_as_they_do_near_it(dtype, offset):
    X = blobs(spread=0.5)
    far = KMeans(6).fit((X + offset).astype(dtype))
    assert_array_equal(far.labels_, KMeans(6).fit(X).labels_)
    assert far.cluster_centers_.dtype == dtype
    assert not far.transform(far.cluster_centers_).diagonal().any()


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_rows_with_no_weight_are_labelled_but_are_never_a_centre(init):
    model = KMeans(2, init=init).fit([[1e6], [0], [1], [10], [-1e6]], sample_weight=[0, 3, 1, 1, 0])
    assert model.cluster_centers_[model.labels_, 0].tolist() == [10, 0.25, 0.25, 10, 0.25]


def test_empty_clusters_take_the_farthest_rows():
    model = KMeans(3, init=[[1], [100], [200]]).fit([[0], [1], [2], [10], [20]])
    assert model.cluster_centers_[:, 0].tolist() == [1, 20, 10]


def test_too_few_distinct_rows_warn():
    with pytest.warns(wb.WorkbenchWarning, match="leaves 2 clusters empty"):
        model = KMeans(4).fit([[0.1, 0.7], [0.3, 0.2]] * 50)
    assert (model.inertia_, model.n_iter_) == (0, 1)


def test_more_clusters_than_a_tile_of_the_product_holds():
    X = blobs(900, 3)
    model = KMeans(800, init=X[:800]).fit(X)
    assert_array_equal(model.labels_, cdist(X, model.cluster_centers_).argmin(axis=1))


def test_a_warm_start_goes_on_and_the_history_follows_the_inertia():
    X = blobs()
    whole = KMeans(9, max_iter=4).fit(X, validation=(X[:50], None))
    halves = KMeans(9, max_iter=2, warm_start=True).fit(X).fit(X)
    assert_array_equal(halves.cluster_centers_, whole.cluster_centers_)
    last = whole.history_.iloc[-1]
    assert (last["loss"], last["val_loss"]) == (whole.inertia_ / 900, -whole.score(X[:50]) / 50)


def test_the_bits_do_not_depend_on_the_threads(on_threads):
    X = blobs(9000, 20)
    first, *others = on_threads(lambda: KMeans(9, n_init=2, max_iter=5).fit_transform(X))
    for other in others:
        assert_array_equal(other, first)
