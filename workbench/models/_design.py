"""A matrix as the C core sweeps it: centred and weighted on the way, and never copied."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import counted, quote
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT64, DType, Type
from workbench.models._rows import Features
from workbench.tensors import Storage, Tensor, fuse, stack, tensor
from workbench.tensors._storage import DTYPE_CODES


def doubles(values: Any) -> Tensor:
    """As contiguous float64, which is a copy only if it has to be."""
    given = tensor(values)
    is_ready = given.dtype == FLOAT64 and given._storage.layout.is_contiguous
    return given if is_ready else given.astype(FLOAT64)


def handle(values: Tensor | None) -> Handle:
    """What C takes. It is good for as long as `values` is kept."""
    return ffi.NULL if values is None else values._storage.handle


def matrix_from(function: Callable[..., int], *arguments: Any, dtype: DType = FLOAT64) -> Tensor:
    """Call a function that takes tensors and ends with an `out` matrix."""
    out = ffi.new("wb_tensor *")
    given = (handle(each) if isinstance(each, Tensor | None) else each for each in arguments)
    try:
        native.call(function, *given, out)
    except BaseException:
        lib.wb_tensor_release(out)
        raise
    return Tensor(Storage.adopt(out.buffer, Type((out.shape[0], out.shape[1]), dtype)))


def diagonal_of(square: Tensor) -> Tensor:
    """A view, for a contiguous matrix."""
    return square.reshape(-1)[:: len(square) + 1]


def cholesky(gram: Tensor, floors: Tensor) -> Tensor | None:
    """Overwrite `gram` with its factor, unless some squared pivot is not above its floor."""
    is_definite = ffi.new("bool *")
    native.call(lib.wb_cholesky_factor, handle(gram), handle(floors), is_definite)
    return gram if is_definite[0] else None


def is_finite(values: Tensor) -> bool:
    """The sum settles nearly every case with no temporary, but it can overflow by itself."""
    return math.isfinite(values.sum().item()) or bool(values.isfinite().all())


def unusable(features: Features) -> InvalidValueError:
    """Why a pass over these rows gave a result that is not finite."""
    counts = (~features.matrix.isfinite()).sum(axis=0)
    column = int(counts.argmax())
    if count := int(counts[column]):
        return InvalidValueError(
            f"column {quote(features.names[column])} is missing, NaN or infinite on "
            f"{counted(count, 'row')}; a wb.preprocessing.TableEncoder or SimpleImputer fills gaps"
        )
    return InvalidValueError("the values are so large that their products overflow; rescale them")


class Moments(NamedTuple):
    """Each column's weighted mean and variance, and the total weight."""

    mean: Tensor
    variance: Tensor
    weight: float


def moments_of(features: Features, weights: Tensor | None = None) -> Moments:
    """Raises unless every value is finite. A constant column's mean and variance are exact."""
    matrix = features.matrix
    weight = float(len(matrix) if weights is None else weights.sum())
    moments = matrix_from(lib.wb_matrix_moments, matrix, weights, weight)
    if not is_finite(moments):
        raise unusable(features)
    return Moments(moments[0], moments[1], weight)


@dataclass(frozen=True)
class Design:
    """The matrix ``A = (matrix - center) * row_scales[:, None]``. Results are in float64."""

    matrix: Tensor
    center: Tensor | None = None
    row_scales: Tensor | None = None

    @property
    def is_wide(self) -> bool:
        """Whether it has at least as many columns as rows."""
        return self.matrix.shape[1] >= len(self.matrix)

    @property
    def fields(self) -> list[tuple[Handle, ...]]:
        """What cffi takes for a pointer to a `wb_design`."""
        return [(handle(self.matrix), handle(self.center), handle(self.row_scales))]

    def project(self, lines: Any, biases: Any = None) -> Tensor:
        """``A @ lines.T + biases``."""
        biases = None if biases is None else doubles(biases)
        return matrix_from(lib.wb_design_project, self.fields, doubles(lines), biases)

    def combine(self, shares: Tensor) -> Tensor:
        """``shares.T @ A``."""
        return matrix_from(lib.wb_design_combine, self.fields, doubles(shares))

    def gram(self, precision: DType = FLOAT64, *, of_rows: bool = False) -> Tensor:
        """``A.T @ A``, or else ``A @ A.T``, from products of that `precision`."""
        return matrix_from(lib.wb_design_gram, self.fields, of_rows, DTYPE_CODES[precision])

    def standardized(self, low: Tensor, high: Tensor, factors: Tensor, dtype: DType) -> Tensor:
        """``A.clip(low, high) * factors``, and zero wherever that is not finite."""
        arguments = self.fields, stack([low, high, factors]), DTYPE_CODES[dtype]
        return matrix_from(lib.wb_design_standardize, *arguments, dtype=dtype)

    @fuse()
    def dense(self, dtype: DType = FLOAT64) -> Tensor:
        """A itself, in new memory."""
        values = self.matrix.astype(FLOAT64)
        values = values if self.center is None else values - self.center
        values = values if self.row_scales is None else values * self.row_scales[:, None]
        return values.astype(dtype)
