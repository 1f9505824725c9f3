"""The ops that factorise or solve, on float64 matrices, and their derivatives.

A node has one result, so a factorisation packs its factors together and views pick them out. The
derivatives follow Giles (2008), and Townsend (2016) for the thin singular value decomposition.
"""

from workbench.ir import ops
from workbench.ir._node import FLOAT64, Node, Op, Type
from workbench.ir._rules import require
from workbench.ir.indexing import count_up
from workbench.ir.shapes import broadcast, reshape, span


def _matrix(a: Type, *, square: bool = False) -> tuple[int, int]:
    require(len(a.shape) <= 2, "one matrix, not a stack of them", a)
    require(len(a.shape) == 2 and a.size > 0, "a matrix with at least one item", a)
    require(a.dtype == FLOAT64, "float64", a)
    require(not square or a.shape[0] == a.shape[1], "a square matrix", a)
    return a.shape[0], a.shape[1]


def _svd_rule(a: Type) -> Type:
    rows, columns = _matrix(a)
    return Type(((rows + 1 + columns) * min(rows, columns),), FLOAT64)


def _eigh_rule(a: Type) -> Type:
    order, _ = _matrix(a, square=True)
    return Type((order + 1, order), FLOAT64)


def _lstsq_rule(a: Type, b: Type) -> Type:
    require(_matrix(a)[0] == _matrix(b)[0], "as many rows on both sides", a, b)
    return Type((a.shape[1], b.shape[1]), FLOAT64)


def _solve_rule(a: Type, b: Type) -> Type:
    _matrix(a, square=True)
    return _lstsq_rule(a, b)


def grid(rows: int, columns: int) -> tuple[Node, Node]:
    """The row and the column of each item of a matrix."""
    shape = (rows, columns)
    return broadcast(count_up((rows, 1)), shape), broadcast(count_up((columns,)), shape)


def unpack_svd(packed: Node, rows: int, columns: int) -> tuple[Node, Node, Node]:
    """U, the singular values and V'."""
    rank = min(rows, columns)
    table = reshape(packed, (rows + 1 + columns, rank))
    return (
        span(table, 0, 0, rows),
        reshape(span(table, 0, rows, rows + 1), (rank,)),
        reshape(span(table, 0, rows + 1, rows + 1 + columns), (rank, columns)),
    )


def unpack_eigh(packed: Node) -> tuple[Node, Node]:
    """The eigenvalues, and a matrix with the vector of each as a column."""
    order = packed.shape[1]
    return reshape(span(packed, 0, 0, 1), (order,)), span(packed, 0, 1, order + 1).T


def _over(numerator: Node, denominator: Node) -> Node:
    """Equal values make their vectors' gradient infinite, but that of the values stays finite."""
    return ops.zero_where(ops.is_zero(numerator), numerator / ops.spread(denominator, numerator))


def _with_diagonal(matrix: Node, diagonal: Node) -> Node:
    return ops.where(ops.equal(*grid(*matrix.shape)), ops.spread(diagonal, matrix), matrix)


def _svd_derivative(g: Node, out: Node, a: Node) -> list[Node]:
    u, s, vt = unpack_svd(out, *a.shape)
    gu, gs, gvt = unpack_svd(g, *a.shape)
    v, gv = vt.T, gvt.T
    left, right = u.T @ gu, vt @ gv
    across = ops.spread(s, left)
    down = across.T
    turn = (left - left.T) * across + down * (right - right.T)
    inner = _with_diagonal(_over(turn, (across - down) * (across + down)), gs)
    return [(u @ inner + _over(gu - u @ left, s)) @ vt + u @ _over(gv - v @ right, s).T]


def _eigh_derivative(g: Node, out: Node, a: Node) -> list[Node]:
    (values, vectors), (g_values, g_vectors) = unpack_eigh(out), unpack_eigh(g)
    across = ops.spread(values, a)
    inner = _with_diagonal(_over(vectors.T @ g_vectors, across - across.T), g_values)
    whole = vectors @ inner @ vectors.T
    # Only the lower triangle is read, so it takes the share of the upper one too.
    row, column = grid(*a.shape)
    return [ops.zero_where(row < column, ops.where(row > column, whole + whole.T, whole))]


def _solve_derivative(g: Node, x: Node, a: Node, b: Node) -> tuple[Node, Node]:
    gb = solve(a.T, g)
    return -gb @ x.T, gb


def _lstsq_derivative(g: Node, x: Node, a: Node, b: Node) -> tuple[Node, Node]:
    """That of the pseudo-inverse (Golub and Pereyra, 1973), which holds while the rank does."""
    gb = lstsq(a.T, g)
    return (b - a @ x) @ lstsq(a, gb).T + lstsq(a.T, x) @ (g - a.T @ gb).T - gb @ x.T, gb


svd: Op = Op("svd", _svd_rule, _svd_derivative, kernel="svd", contiguous_from=1)
eigh: Op = Op("eigh", _eigh_rule, _eigh_derivative, kernel="eigh", contiguous_from=1)
solve: Op = Op("solve", _solve_rule, _solve_derivative, kernel="solve", contiguous_from=2)
lstsq: Op = Op("lstsq", _lstsq_rule, _lstsq_derivative, kernel="lstsq", contiguous_from=2)

NEED_LAPACK = frozenset({svd, eigh, solve, lstsq})
