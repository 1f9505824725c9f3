"""The k-means estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin

from workbench import _native as native
from workbench._arguments import one_of, real_number, whole_number
from workbench._native import ffi, lib
from workbench._warnings import warn
from workbench._wording import counted
from workbench.errors import InvalidValueError
from workbench.models._design import doubles, handle, is_finite, matrix_from, moments_of, unusable
from workbench.models._kmeans.lloyd import Clustering, Lloyd
from workbench.models._learned import require_shapes
from workbench.models._rounds import RoundsEstimator
from workbench.models._rows import Features, Rows
from workbench.storing import storable
from workbench.tensors import Tensor
from workbench.training import Learner

_STARTS = {"k-means++": 1, "random": 10}


@storable("models.KMeans")
@dataclass(eq=False, repr=False)
class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, RoundsEstimator):  # type: ignore[misc]
    """k-means clustering, by Lloyd's iterations. Scale the columns first, unless they share a unit.

    A cluster that loses all its rows is given the row that is farthest from its centre. The same
    rows and seed give the same bits, whatever the number of threads.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random" or array
        The first centres: rows that are spread out, any distinct rows, or a row for each cluster.
    n_init : int or "auto"
        How many starts to make, of which the one with the least inertia is kept. "auto" is one, or
        ten with ``init="random"``.
    max_iter : int
    tol : float
        A start ends when the sum of its centres' squared moves is at most this share of the
        columns' mean variance, or when no row changes cluster.
    warm_start : bool
        Whether `fit` starts from the centres that it has.
    random_state : int, RandomState or None

    Attributes
    ----------
    cluster_centers_ : array
    labels_ : array
        The cluster of each training row.
    inertia_ : float
        The weighted sum of the training rows' squared distances from their centres.
    n_iter_ : int
    history_ : pandas.DataFrame
        The mean of those squared distances, after each iteration of the last `fit`.

    Examples
    --------
    >>> model = wb.models.KMeans(2).fit({"x": [0, 1, 10, 11]})
    >>> sorted(model.cluster_centers_[:, 0].tolist()), model.inertia_
    ([0.5, 10.5], 1.0)
    >>> new = {"x": [2.5]}
    >>> model.cluster_centers_[model.predict(new)], sorted(model.transform(new)[0].tolist())
    (array([[0.5]]), [2.0, 8.0])
    >>> model.score(new)
    -4.0
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    warm_start: bool = False
    random_state: Any = 0

    def predict(self, X: Any) -> NDArray[np.int32]:
        """The number of each row's nearest centre."""
        features, centers = self._read(X), doubles(self.cluster_centers_)
        labels, is_placed = np.empty(len(features), np.int32), ffi.new("bool *")
        arguments = handle(features.matrix), handle(centers), ffi.from_buffer("int32_t[]", labels)
        native.call(lib.wb_clusters_assign, *arguments, is_placed)
        if not is_placed[0]:
            raise unusable(features)
        return labels

    def transform(self, X: Any) -> NDArray[Any]:
        """Each row's distance from each centre."""
        features = self._read(X)
        matrix, centers = features.matrix, doubles(self.cluster_centers_)
        distances = matrix_from(lib.wb_clusters_distances, matrix, centers, dtype=matrix.dtype)
        if not is_finite(distances):
            raise unusable(features)
        return distances.numpy()

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The inertia of these rows, negated so that more is better."""
        rows = self._read_rows(X, None, sample_weight)
        return -Clustering.of(rows, doubles(self.cluster_centers_)).inertia

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _first_centers(self, rows: Rows) -> list[Tensor]:
        count, matrix = whole_number("n_clusters", self.n_clusters), rows.features.matrix
        if count > len(rows):
            raise InvalidValueError(
                f"X has {counted(len(rows), 'sample')}, which is too few for n_clusters={count}"
            )
        starts = None if self.n_init == "auto" else whole_number("n_init", self.n_init)
        if isinstance(self.init, str) and not self._is_warm():
            spread = one_of("init", self.init, _STARTS) == "k-means++"
            settings = matrix, rows.weights, count, spread, self._seed()
            streams = range(starts or _STARTS[self.init])
            return [matrix_from(lib.wb_clusters_seed, *settings, stream) for stream in streams]
        name = "cluster_centers_" if self._is_warm() else "init"
        given = Features.read(getattr(self, name)).matrix
        if given.shape != (count, matrix.shape[1]) or not is_finite(given):
            raise InvalidValueError(
                f"{name} must be {count} by {matrix.shape[1]} finite numbers, a row for each "
                f"cluster; it has shape {given.shape}"
            )
        return [doubles(given.astype(matrix.dtype))]

    def _learner(self, training: Rows, validation: Rows | None) -> Lloyd:
        rounds, tolerance = whole_number("max_iter", self.max_iter), real_number("tol", self.tol)
        tolerance *= float(moments_of(training.features, training.weights).variance.mean())
        starts, dtype = self._first_centers(training), training.features.matrix.dtype

        def publish(best: Clustering, iterations: int) -> None:
            self.cluster_centers_ = best.centers.numpy().astype(dtype)
            self.labels_, self.inertia_, self.n_iter_ = best.labels, best.inertia, iterations

        return Lloyd(training, validation, starts, rounds, tolerance, publish)

    def _review(self, learner: Learner, rounds: int) -> None:
        assert isinstance(learner, Lloyd)
        if empty := learner.best.empty:
            warn(
                f"X has too few distinct rows for n_clusters={self.n_clusters}, which leaves "
                f"{counted(empty, 'cluster')} empty"
            )

    def _after_load(self) -> None:
        if self.__sklearn_is_fitted__():
            count = whole_number("its number of centers", len(self.cluster_centers_))
            require_shapes(self, cluster_centers_=(count, self.n_features_in_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
