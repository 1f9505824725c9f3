"""The PCA estimator."""

import itertools
import math
import numbers
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from workbench import linalg
from workbench._arguments import flag, one_of, proper_share, whole_number
from workbench._wording import counted
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT64, DType
from workbench.models._design import Design, doubles, is_finite, moments_of, unusable
from workbench.models._estimator import Estimator
from workbench.models._learned import require_shapes
from workbench.models._pca.axes import exact_axes, is_quicker_at_random, random_axes
from workbench.models._rows import Features, Rows
from workbench.storing import storable
from workbench.tensors import Tensor, eye, fuse, where

_SOLVERS = ("auto", "full", "randomized")

# Outside this range of variances, products of float32 could overflow or vanish.
_FLOAT32_VARIANCES = (1e-20, 1e20)

# Rows whose mean lies within this many deviations of zero lose little by being centred afterwards.
_NEAR_ZERO = 8


def _with_signs_fixed(vectors: Tensor) -> Tensor:
    """Each row's largest item is positive, as in scikit-learn."""
    return vectors * where(vectors.max(axis=1) >= -vectors.min(axis=1), 1.0, -1.0)[:, None]


def _affine(features: Features, matrix: Tensor, weights: Tensor, biases: Tensor) -> NDArray[Any]:
    """``matrix @ weights + biases``, in the width of float of `matrix`."""
    with fuse():
        result = matrix @ weights.astype(matrix.dtype) + biases.astype(matrix.dtype)
    if not is_finite(result):
        raise unusable(features)
    return result.numpy()


@storable("models.PCA")
@dataclass(eq=False, repr=False)
class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Principal component analysis. It centres the columns, but does not scale them.

    Parameters
    ----------
    n_components : int or float, optional
        How many to keep, or the share of the variance that they must exceed. By default, all.
    whiten : bool
        Whether `transform` gives each component a variance of one.
    svd_solver : {"auto", "full", "randomized"}
        "full" is exact. "randomized" approximates a few components of a table that is both long
        and wide, and "auto" takes it only where it is quicker.
    random_state : int, RandomState or None
        For "randomized".

    Attributes
    ----------
    components_ : array
        A unit row for each, by falling variance. The largest item of each is positive.
    explained_variance_, explained_variance_ratio_, singular_values_ : array
    mean_ : array
    noise_variance_ : float
        The mean variance of the components that were left out.
    n_components_, n_samples_ : int

    Examples
    --------
    >>> model = wb.models.PCA(1).fit({"x": [0, 3, 6], "y": [0, 4, 8]})
    >>> model.components_.round(9), model.transform({"x": [6], "y": [8]}).round(9)
    (array([[0.6, 0.8]]), array([[5.]]))
    >>> model.inverse_transform([[5.0]]).round(9)
    array([[6., 8.]])
    >>> table = {"x": [0, 3, 6, 1], "y": [0, 4, 8, 5]}
    >>> model = wb.models.PCA(1).fit(table)
    >>> model.get_covariance().round(2)
    array([[ 7.  ,  7.5 ],
           [ 7.5 , 10.92]])
    >>> model.get_precision().round(2)
    array([[ 0.54, -0.37],
           [-0.37,  0.35]])
    >>> model.score_samples(table).round(2), round(model.score(table), 2)
    (array([-4.21, -3.46, -4.21, -4.46]), -4.09)
    """

    n_components: int | float | None = None
    _: KW_ONLY
    whiten: bool = False
    svd_solver: str = "auto"
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:  # type: ignore[override]
        """Find the components of `X`. If that fails, an earlier fit is kept."""
        return super().fit(X)

    def transform(self, X: Any) -> NDArray[Any]:
        """Each row's coordinate along each component."""
        features = self._read(X)
        matrix, mean = features.matrix, doubles(self.mean_)
        lines = doubles(self.components_) / self._units()[:, None]
        if float(mean @ mean) <= _NEAR_ZERO**2 * float(self.explained_variance_[-1]):
            return _affine(features, matrix, lines.T, -(lines @ mean))
        if not is_finite(result := Design(matrix, mean).project(lines)):
            raise unusable(features)
        return (result if matrix.dtype == FLOAT64 else result.astype(matrix.dtype)).numpy()

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """The rows that have these coordinates, and none along the components left out."""
        self._require_fit()
        features = Features.read(X)
        if len(features.names) != self.n_components_:
            raise InvalidValueError(
                f"X has {counted(len(features.names), 'column')}, but there are "
                f"{counted(self.n_components_, 'component')}"
            )
        lines = doubles(self.components_) * self._units()[:, None]
        return _affine(features, features.matrix, lines, doubles(self.mean_))

    def get_covariance(self) -> NDArray[np.float64]:
        """That of the probabilistic model (Tipping and Bishop, 1999): components plus noise."""
        self._require_fit()
        lines, noise = doubles(self.components_), self.noise_variance_
        excess = (doubles(self.explained_variance_) - noise).relu()
        return (lines.T * excess @ lines + eye(self.n_features_in_) * noise).numpy()

    def get_precision(self) -> NDArray[np.float64]:
        """The inverse of `get_covariance`."""
        return linalg.solve(self.get_covariance(), eye(self.n_features_in_)).numpy()

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Each row's log density under the model of `get_covariance`."""
        features = self._read(X)
        design = Design(features.matrix, doubles(self.mean_))
        if not is_finite(along := design.project(self.components_)):
            raise unusable(features)
        # Rounding is the least noise there can be, which keeps a flat table's densities finite.
        variances = doubles(self.explained_variance_)
        noise = max(self.noise_variance_, float(variances[0]) * 1e-30, 1e-300)
        variances = variances.clip(noise)
        surprise = (along * along / variances).sum(axis=1) + variances.log().sum()
        if left_out := self.n_features_in_ - self.n_components_:
            across = design.dense() - along @ doubles(self.components_)
            surprise += (across * across).sum(axis=1) / noise + left_out * math.log(noise)
        return ((surprise + self.n_features_in_ * math.log(math.tau)) / -2).numpy()

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(doubles(self.score_samples(X)).mean())

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _units(self) -> Tensor:
        """What each coordinate is divided by. A component with no variance is left as it is."""
        deviations = doubles(self.explained_variance_).sqrt() * flag("whiten", self.whiten)
        return where(deviations > deviations[0] * 1e-14, deviations, 1.0)

    def _wanted(self, most: int) -> tuple[int, float | None]:
        """How many components to find, and the share of the variance that is to cut them short."""
        given = self.n_components
        if isinstance(given, numbers.Real) and not isinstance(given, numbers.Integral):
            if self.svd_solver == "randomized":
                raise InvalidValueError('svd_solver="randomized" needs a whole n_components')
            return most, proper_share("n_components", given)
        count = most if given is None else whole_number("n_components", given)
        if count > most:
            raise InvalidValueError(
                f"n_components must be at most {most}, the fewer of the samples and the features, "
                f"not {count}"
            )
        return count, None

    def _fit(self, rows: Rows) -> None:
        solver, matrix = one_of("svd_solver", self.svd_solver, _SOLVERS), rows.features.matrix
        flag("whiten", self.whiten)
        if len(rows) == 1:
            raise InvalidValueError("X has 1 sample, and a variance needs at least two")
        count, share = self._wanted(most := min(matrix.shape))
        mean, variances, _ = moments_of(rows.features)
        design, total = Design(matrix, mean), float(variances.sum())
        is_tame = _FLOAT32_VARIANCES[0] < total < _FLOAT32_VARIANCES[1]
        precision = matrix.dtype if is_tame else FLOAT64
        is_quicker = solver == "auto" and is_quicker_at_random(matrix.shape, count)
        if solver == "randomized" or is_quicker:
            squares, vectors = random_axes(design, count, precision, self._seed())
        else:
            squares, vectors = exact_axes(design, count, precision)
        total *= len(rows)
        if share is not None:
            reached = itertools.accumulate(squares.tolist())
            count = min(most, 1 + sum(part <= share * total for part in reached)) if total else 1
        is_whole = len(squares) >= most
        left_out = float(squares[count:].sum() if is_whole else (total - squares.sum()).relu())
        self.noise_variance_ = left_out / (len(rows) - 1) / max(1, most - count)
        self.n_components_, self.n_samples_ = count, len(rows)
        self._keep(mean, squares[:count], vectors[:count], total, matrix.dtype)

    def _keep(
        self, mean: Tensor, squares: Tensor, vectors: Tensor, total: float, dtype: DType
    ) -> None:
        """Components have the rows' width of float. Their variances could overflow in float32."""
        self.mean_ = mean.numpy()
        self.components_ = _with_signs_fixed(vectors).astype(dtype).numpy()
        self.singular_values_ = squares.sqrt().numpy()
        self.explained_variance_ = (squares / (self.n_samples_ - 1)).numpy()
        self.explained_variance_ratio_ = (squares / (total or 1)).numpy()

    def _after_load(self) -> None:
        if self.__sklearn_is_fitted__():
            count, columns = whole_number("n_components_", self.n_components_), self.n_features_in_
            require_shapes(
                self, components_=(count, columns), explained_variance_=(count,), mean_=(columns,)
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
