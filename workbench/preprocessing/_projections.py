"""A few directions among many: those in which texts vary most, and those that foretell a target.

Both searches only multiply by the texts' vectors, so those can be sparse or dense.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench import linalg
from workbench.frames import Column, as_tensor
from workbench.ir import FLOAT32, FLOAT64
from workbench.preprocessing._sparse import Sparse
from workbench.preprocessing._target_means import Folds
from workbench.storing import storable
from workbench.tensors import Generator, Tensor, arange, concatenate, pad, where, zeros

Vectors = Sparse | Tensor
"""A float32 row for each text, of at most unit length."""

_SPARE_DIRECTIONS = 8
_POWER_ITERATIONS = 6
# A variance below this is the rounding error of float32.
_NEGLIGIBLE = 1e-10

_MOST_FOLDS = 10
_PENALTY = 0.3
_MOST_STEPS = 40
_PATIENCE = 3
_LEAST_GAIN = 1e-4


@storable("preprocessing.Projection")
@dataclass(frozen=True)
class Projection:
    """A column of `directions` for each output, and the `center` that is taken off it."""

    directions: Tensor
    center: Tensor

    @classmethod
    def joined(cls, parts: Sequence["Projection"]) -> "Projection":
        """Side by side."""
        directions = concatenate([part.directions for part in parts], axis=1)
        return cls(directions, concatenate([part.center for part in parts]))

    def trimmed(self) -> "Projection":
        """Without the directions of zeros at its end."""
        count = int((self.directions != 0).any(axis=0).sum())
        return Projection(self.directions[:, :count], self.center[:count])

    def __call__(self, vectors: Vectors) -> Tensor:
        """A row for each text."""
        return vectors @ self.directions - self.center


def _ratio(above: Tensor | float, below: Tensor) -> Tensor:
    """Zero where there is nothing to divide by."""
    return where(below > 0, above / where(below > 0, below, 1.0), 0.0)


def _spectrum(columns: Tensor) -> tuple[Tensor, Tensor]:
    """The falling sums of squares along the axes of some columns, and the mixture for each."""
    wide = columns.astype(FLOAT64)
    squares, mixtures = linalg.eigh(wide.T @ wide)
    return squares[::-1].relu(), mixtures[:, ::-1]


def _orthonormal(columns: Tensor) -> Tensor:
    """A direction that the columns barely reach becomes zeros."""
    squares, mixtures = _spectrum(columns)
    squares = squares * (squares > squares[0] * _NEGLIGIBLE)
    return columns @ (mixtures * _ratio(1.0, squares.sqrt())).astype(FLOAT32)


def _centered(values: Tensor) -> Tensor:
    return values - values.mean(axis=0)


def principal(vectors: Vectors, count: int) -> Projection:
    """The leading principal components, by subspace iteration (Halko, Martinsson and Tropp, 2011).

    Those beyond the rank of the rows are zeros.
    """
    rows, width = vectors.shape
    size = min(count + _SPARE_DIRECTIONS, rows, width)
    basis = Generator(0).normal(size=(width, size), dtype=FLOAT32)
    for _ in range(_POWER_ITERATIONS):
        basis = _orthonormal(vectors.T @ _centered(vectors @ basis))
    squares, mixtures = _spectrum(_centered(vectors @ basis))
    directions = basis @ (mixtures * (squares > rows * _NEGLIGIBLE))[:, :count].astype(FLOAT32)
    directions = directions * where(directions.max(axis=0) < -directions.min(axis=0), -1, 1)
    directions = pad(directions.astype(FLOAT32), ((0, 0), (0, max(0, count - size))))
    return Projection(directions, (vectors @ directions).mean(axis=0))


class _Ridges:
    """Ridge regressions of one target by conjugate gradients, side by side.

    Each has its own rows, which are the ones in a column of `masks`.
    """

    def __init__(self, vectors: Vectors, target: Tensor, masks: Tensor) -> None:
        self._vectors, self._masks, self._rows = vectors, masks, masks.sum(axis=0)
        self._residual = vectors.T @ self._within(target[:, None])
        self._search = self._residual
        self._squares = (self._residual**2).sum(axis=0)
        self.weights = zeros(self._residual.shape, dtype=FLOAT32)
        self.outputs = zeros(masks.shape, dtype=FLOAT32)

    def means(self, values: Tensor) -> Tensor:
        """Over each one's own rows."""
        return _ratio((values * self._masks).sum(axis=0), self._rows)

    def _within(self, values: Tensor) -> Tensor:
        return (values - self.means(values)) * self._masks

    def step(self) -> None:
        """Improve the `weights`, and the `outputs` that they give for all the rows."""
        moves = self._vectors @ self._search
        curved = self._vectors.T @ self._within(moves) + _PENALTY * self._search
        length = _ratio(self._squares, (self._search * curved).sum(axis=0))
        self.weights = self.weights + length * self._search
        self.outputs = self.outputs + length * moves
        self._residual = self._residual - length * curved
        before, self._squares = self._squares, (self._residual**2).sum(axis=0)
        self._search = self._residual + _ratio(self._squares, before) * self._search


def _standardized(values: Tensor) -> Tensor:
    return _centered(values) * _ratio(1.0, values.std())


def predictive(vectors: Vectors, outcome: Column, folds: Folds) -> tuple[Projection, Tensor]:
    """The direction that foretells an outcome, and each row's score from the other folds alone.

    Stopping the descent early shrinks the weights as a larger penalty would, so it stops where
    those scores follow the outcome best.
    """
    target = as_tensor(outcome).astype(FLOAT64)
    target = _standardized(target * _ratio(1.0, abs(target).max())).astype(FLOAT32)
    count = min(folds.number, _MOST_FOLDS)
    # The last regression leaves out no fold, and is the one for new rows.
    is_left_out = as_tensor(folds.of_row % count)[:, None] == arange(count + 1)
    ridges = _Ridges(vectors, target, (~is_left_out).astype(FLOAT32))
    best, best_step = -2.0, 0
    for step in range(_MOST_STEPS):
        ridges.step()
        centers = ridges.means(ridges.outputs)
        scores = ((ridges.outputs - centers) * is_left_out).sum(axis=1)
        correlation = float((_standardized(scores) * target).mean())
        if correlation > best + _LEAST_GAIN:
            best, best_step = correlation, step
            found = Projection(ridges.weights[:, -1:].copy(), centers[-1:]), scores[:, None]
        elif step - best_step >= _PATIENCE:
            break
    return found
