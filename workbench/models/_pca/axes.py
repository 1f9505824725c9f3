"""A centred design's principal axes, and the sum of its squares along each."""

from typing import NamedTuple

from workbench import _native as native
from workbench import linalg
from workbench.ir import FLOAT32, FLOAT64, DType
from workbench.models._design import Design, matrix_from
from workbench.tensors import Generator, Tensor, concatenate

# A Gram matrix's eigenvalue that is below this share of its largest has lost too many digits.
_TRUSTED = {FLOAT32: 1e-4, FLOAT64: 1e-7}

_LEAST_PARTIAL_ORDER = 100
_SPARE_AXES = 10
_POWER_ITERATIONS = 7


class Axes(NamedTuple):
    """Falling sums of squares, and a row for the axis of each. There may be more than wanted."""

    squares: Tensor
    vectors: Tensor

    def trusted(self, precision: DType) -> int:
        """How many of them are accurate, if they come from products of this precision."""
        return int((self.squares > self.squares[0] * _TRUSTED[precision]).sum())


def _eigen(gram: Tensor) -> Axes:
    values, vectors = linalg.eigh(gram)
    return Axes(values[::-1].relu(), vectors.T[::-1])


def _leading(gram: Tensor, count: int, precision: DType) -> Axes:
    """Just `count` axes, if that is quicker and they can all be trusted; otherwise every one."""
    if len(gram) >= max(_LEAST_PARTIAL_ORDER, 10 * count):
        native.install_lapack()
        rows = matrix_from(native.lib.wb_matrix_leading_eigen, gram, count)[::-1]
        axes = Axes(rows[:, -1], rows[:, :-1])
        if len(rows) and axes.trusted(precision) == count:
            return axes
    return _eigen(gram)


def _tall_axes(design: Design, count: int, precision: DType, depth: int = 3) -> Axes:
    """The doubtful axes are found again, from the part of the rows that lies along them."""
    axes = _leading(design.gram(precision), count, precision)
    if not 0 < (sure := axes.trusted(precision)) < count or depth == 0:
        return axes
    doubtful = axes.vectors[sure:]
    rest = _tall_axes(Design(design.project(doubtful)), count - sure, FLOAT64, depth - 1)
    return Axes(
        concatenate([axes.squares[:sure], rest.squares]),
        concatenate([axes.vectors[:sure], rest.vectors @ doubtful]),
    )


def _one_more(vectors: Tensor) -> Tensor:
    """A unit vector at right angles to these, made of the column that they cover least."""
    column = int((vectors * vectors).sum(axis=0).argmin())
    vector = -(vectors[:, column] @ vectors)
    vector[column] += 1
    return vector / linalg.norm(vector)


def _wide_axes(design: Design, count: int, precision: DType) -> Axes:
    """The axes are mixtures of the rows. Centring leaves one fewer of those than there are rows."""
    real = min(count, len(design.matrix) - 1)
    for dtype in dict.fromkeys([precision, FLOAT64]):
        mixtures = _leading(design.gram(dtype, of_rows=True), count, dtype)
        if mixtures.trusted(dtype) >= real:
            shares = mixtures.vectors[:real] / mixtures.squares[:real, None].sqrt()
            vectors = _mix(design, shares, dtype)
            if real < count:
                vectors = concatenate([vectors, _one_more(vectors)[None]])
                mixtures.squares[real] = 0
            return Axes(mixtures.squares, vectors)
    _, values, vectors = linalg.svd(design.dense())
    return Axes(values * values, vectors)


def _mix(design: Design, shares: Tensor, dtype: DType) -> Tensor:
    """For more than a few mixtures, a centred copy pays for itself."""
    if len(shares) <= 32:
        return design.combine(shares.T)
    return shares.astype(dtype) @ design.dense(dtype)


def exact_axes(design: Design, count: int, precision: DType) -> Axes:
    """From the Gram matrix on the shorter side."""
    return (_wide_axes if design.is_wide else _tall_axes)(design, count, precision)


def _orthonormal(columns: Tensor) -> Tensor:
    """Directions that the columns barely reach are dropped."""
    axes = _eigen(Design(columns).gram())
    kept = max(1, int((axes.squares > axes.squares[0] * 1e-12).sum()))
    mix = axes.vectors[:kept].T / axes.squares[:kept].clip(1e-300).sqrt()
    return columns @ mix.astype(columns.dtype)


def is_quicker_at_random(shape: tuple[int, ...], count: int) -> bool:
    """Going by the multiplications of each way. Small and very tall tables are always exact."""
    rows, columns = shape
    if max(shape) <= 500 or (columns <= 1000 and rows >= 10 * columns):
        return False
    passes = 2 * _POWER_ITERATIONS + 2
    return 3 * passes * (count + _SPARE_AXES) * max(shape) < min(shape) * (
        max(shape) + 12 * min(shape)
    )


def random_axes(design: Design, count: int, precision: DType, seed: int) -> Axes:
    """By subspace iteration (Halko, Martinsson and Tropp, 2011), or exactly if that falls short."""
    matrix = design.dense(precision)
    width = min(count + _SPARE_AXES, *matrix.shape)
    sketch = Generator(seed).normal(size=(matrix.shape[1], width), dtype=precision)
    for _ in range(_POWER_ITERATIONS + 1):
        sketch = (_orthonormal(matrix @ _orthonormal(sketch)).T @ matrix).T
    mixtures = _eigen(Design(sketch).gram())
    if mixtures.trusted(FLOAT64) < count:
        return exact_axes(design, count, precision)
    squares = mixtures.squares[:count]
    return Axes(squares, (mixtures.vectors[:count] / squares.sqrt()[:, None]) @ sketch.T)
