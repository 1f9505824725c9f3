"""The public forms of the ops in `ir.linalg`. Float32 input gives float32 results."""

from typing import Any

from workbench._arguments import real_number
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT32, FLOAT64, DType, Op, linalg
from workbench.ir.shapes import Axes
from workbench.tensors import Tensor, as_operand, compute, eye


def _in_dtype(value: Tensor, dtype: DType) -> Tensor:
    return value if value.dtype == dtype else value.astype(dtype)


def _widen(*values: Any) -> tuple[list[Tensor], DType]:
    """The values in float64, and the dtype for the results."""
    tensors = [as_operand(value) for value in values]
    dtype = FLOAT32 if all(value.dtype == FLOAT32 for value in tensors) else FLOAT64
    return [_in_dtype(value, FLOAT64) for value in tensors], dtype


def svd(a: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The thin singular value decomposition: `u`, `s` and `vt` such that ``(u * s) @ vt`` is `a`.

    The singular values fall. Where two are equal, the vectors have no gradient, but the values do.

    Examples
    --------
    >>> wb.linalg.svd([[3.0, 0.0], [0.0, 4.0], [0.0, 0.0]])[1]
    tensor([4., 3.], dtype=float64)
    """
    (matrix,), dtype = _widen(a)
    packed = compute(linalg.svd, matrix)
    u, s, vt = (
        _in_dtype(compute(lambda n, i=i: linalg.unpack_svd(n, *matrix.shape)[i], packed), dtype)
        for i in range(3)
    )
    return u, s, vt


def eigh(a: Any) -> tuple[Tensor, Tensor]:
    """The rising eigenvalues of a symmetric matrix, and a matrix with their vectors as columns.

    As in NumPy, only the lower triangle is used.

    Examples
    --------
    >>> wb.linalg.eigh([[2.0, 1.0], [1.0, 2.0]])[0]
    tensor([1., 3.], dtype=float64)
    """
    (matrix,), dtype = _widen(a)
    packed = compute(linalg.eigh, matrix)
    return _in_dtype(packed[0], dtype), _in_dtype(packed[1:].T, dtype)


def eigvalsh(a: Any) -> Tensor:
    """The eigenvalues of `eigh` alone.

    Examples
    --------
    >>> wb.linalg.eigvalsh([[2.0, 1.0], [1.0, 2.0]]).round(9).tolist()
    [1.0, 3.0]
    """
    return eigh(a)[0]


def _solve_by(op: Op, a: Tensor, b: Tensor) -> Tensor:
    return compute(op, a, b[:, None])[:, 0] if b.ndim == 1 else compute(op, a, b)


def solve(a: Any, b: Any) -> Tensor:
    """The `x` for which ``a @ x`` is `b`, a vector or a matrix. A singular `a` is an error.

    Examples
    --------
    >>> wb.linalg.solve([[2.0, 0.0], [1.0, 1.0]], [2.0, 4.0])
    tensor([1., 3.], dtype=float64)
    """
    operands, dtype = _widen(a, b)
    return _in_dtype(_solve_by(linalg.solve, *operands), dtype)


def lstsq(a: Any, b: Any) -> Tensor:
    """The `x` that brings ``a @ x`` closest to `b`; if several do, the smallest.

    Unlike NumPy's, it gives only the solution. The same singular values count as zero.

    Examples
    --------
    >>> wb.linalg.lstsq([[1.0], [1.0]], [1.0, 3.0])
    tensor([2.], dtype=float64)
    """
    operands, dtype = _widen(a, b)
    return _in_dtype(_solve_by(linalg.lstsq, *operands), dtype)


def ridge(a: Any, b: Any, alpha: float = 1.0) -> Tensor:
    """The `x` with the least ``|a @ x - b|² + alpha |x|²``. There is no intercept.

    It solves the normal equations on the shorter side of `a`. For an `alpha` of zero, it is
    `lstsq`.

    Examples
    --------
    >>> wb.linalg.ridge([[1.0], [1.0]], [1.0, 3.0], alpha=2)
    tensor([1.], dtype=float64)
    """
    if real_number("alpha", alpha) == 0:
        return lstsq(a, b)
    (matrix, sides), dtype = _widen(a, b)
    if matrix.ndim != 2 or sides.ndim not in (1, 2) or len(sides) != len(matrix):
        raise InvalidValueError(
            f"expected a matrix and a target for each of its rows, found shapes {matrix.shape} and "
            f"{sides.shape}"
        )
    rows, columns = matrix.shape
    if rows >= columns:
        solution = solve(matrix.T @ matrix + alpha * eye(columns), matrix.T @ sides)
    else:
        solution = matrix.T @ solve(matrix @ matrix.T + alpha * eye(rows), sides)
    return _in_dtype(solution, dtype)


def norm(x: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The Euclidean length over some axes, or all.

    Examples
    --------
    >>> wb.linalg.norm([3.0, 4.0])
    tensor(5., dtype=float64)
    """
    (values,), dtype = _widen(x)
    squares = (values * values).sum(axis, keepdims=keepdims)
    # The root has no finite slope at zero, so there the length is given a gradient of zero.
    is_zero = squares == 0
    return _in_dtype((squares + is_zero).sqrt() * ~is_zero, dtype)
