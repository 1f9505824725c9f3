"""Expanding matrix ops into elementwise arithmetic on picked items, with matrices still whole.

This fixes the order of every sum, so whatever comes after gives the same bits.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.ir import Node, Op, Type, composites, ops, small
from workbench.kernels._program.rewriting import rewrite_nodes
from workbench.kernels._program.statements import Program, constant

# Cofactors need no pivots and no branch, but their number grows as a factorial.
_LARGEST_BY_COFACTORS = 4


def _places(node: Node) -> list[tuple[Node, int]]:
    if node.op is small.pick:
        return [(node.inputs[source], item) for source, item in node.attributes["places"]]
    return [(node, item) for item in range(node.type.size)]


def _numbers(node: Node) -> NDArray[np.intp]:
    return np.arange(node.type.size).reshape(node.shape)


def _gather(nodes: Sequence[Node], positions: ArrayLike) -> Node:
    """The items at `positions`, which count through all the nodes, in the shape of `positions`."""
    pool = [place for node in nodes for place in _places(node)]
    chosen = [pool[position] for position in np.ravel(positions)]
    first: Node = chosen[0][0]
    shape = np.shape(positions)
    if first.shape == shape and chosen == _places(first):
        return first
    sources = {node: number for number, node in enumerate(dict.fromkeys(n for n, _ in chosen))}
    return small.pick(*sources, shape=shape, places=tuple((sources[n], i) for n, i in chosen))


def _at(node: Node, key: Any, shape: tuple[int, ...] | None = None) -> Node:
    """`node[key]`, broadcast to `shape`."""
    positions = _numbers(node)[key]
    return _gather([node], positions if shape is None else np.broadcast_to(positions, shape))


def _stack(nodes: Sequence[Node], shape: tuple[int, ...]) -> Node:
    return _gather(nodes, np.arange(math.prod(shape)).reshape(shape))


def _slices(ranges: Sequence[range]) -> tuple[NDArray[np.intp], ...]:
    return np.ix_(*ranges)


def _assemble(node: Node, *parts: Node) -> Node:
    positions, start = np.zeros(node.shape, np.intp), 1
    for part, ranges in zip(parts, node.attributes["places"], strict=True):
        positions[_slices(ranges)] = start + _numbers(part)
        start += part.type.size
    return _gather([constant(node.attributes["fill"], Type((), node.dtype)), *parts], positions)


def _join_axis(join: Callable[[Node, Node], Node], node: Node, a: Node) -> Node:
    axis = node.attributes["axis"]
    slabs = [_gather([a], _numbers(a).take([at], axis)) for at in range(a.shape[axis])]
    return reduce(join, [composites.as_dtype(slab, node.dtype) for slab in slabs])


def _matmul(node: Node, a: Node, b: Node) -> Node:
    pairs = [(np.s_[:, [k]], np.s_[[k], :]) for k in range(a.shape[1])]
    return reduce(operator.add, [_at(a, i, node.shape) * _at(b, j, node.shape) for i, j in pairs])


def _take(node: Node, a: Node, position: Node) -> Node:
    axis = node.attributes["axis"]
    options = [_gather([a], _numbers(a).take(at, axis)) for at in range(a.shape[axis])]
    return small.choose(position, *options)


def _scatter_add(node: Node, values: Node, position: Node) -> Node:
    axis, zeros = node.attributes["axis"], values.filled(0)
    wanted = [ops.equal(position, constant(at)) for at in range(node.shape[axis])]
    slabs = [ops.where(_at(here, (), values.shape), values, zeros) for here in wanted]
    numbers = [_numbers(values) + at * values.type.size for at in range(len(slabs))]
    return _gather(slabs, np.stack(numbers, axis))


def _cross(node: Node, a: Node, b: Node) -> Node:
    following, last = [1, 2, 0], [2, 0, 1]
    return _at(a, following) * _at(b, last) - _at(a, last) * _at(b, following)


def _norm(node: Node, a: Node) -> Node:
    squares = a * a
    return ops.sqrt(reduce(operator.add, [_at(squares, key) for key in np.ndindex(a.shape)]))


def _minor(a: Node, rows: list[int], columns: list[int]) -> Node:
    """The determinant of some rows and columns, by Laplace's expansion along the first."""
    if len(rows) <= 1:
        return _at(a, (rows[0], columns[0])) if rows else constant(1, Type((), a.dtype))
    terms = [
        _at(a, (rows[0], column)) * _minor(a, rows[1:], [c for c in columns if c != column])
        for column in columns
    ]
    return reduce(operator.add, [-term if at % 2 else term for at, term in enumerate(terms)])


def _eliminate(a: Node, *, for_zero: Node | None = None) -> tuple[Node, Node]:
    """The determinant and the inverse, by Gauss and Jordan with the largest pivots.

    `for_zero` stands in for a pivot that vanishes.
    """
    order = a.shape[0]
    one, zero = (constant(value, Type((), a.dtype)) for value in (1, 0))
    rows = [
        _stack([_at(a, row), *(one if at == row else zero for at in range(order))], (2 * order,))
        for row in range(order)
    ]
    determinant, width = one, rows[0].shape
    for step in range(order):
        for other in range(step + 1, order):
            swap = _absolute(_at(rows[step], step)) < _absolute(_at(rows[other], step))
            determinant = ops.where(swap, -determinant, determinant)
            choose = partial(ops.where, _at(swap, (), width))
            rows[step], rows[other] = (
                choose(rows[other], rows[step]),
                choose(rows[step], rows[other]),
            )
        pivot = _at(rows[step], step)
        pivot = ops.where(ops.is_zero(pivot), for_zero, pivot) if for_zero else pivot
        determinant = ops.zero_where(ops.is_zero(determinant), determinant * pivot)
        leading = rows[step] / _at(pivot, (), width)
        rows = [row - _at(row, step, width) * leading for row in rows]
        rows[step] = leading
    return determinant, _stack([_at(row, np.s_[order:]) for row in rows], a.shape)


def _determinant(a: Node) -> Node:
    every = list(range(a.shape[0]))
    return _minor(a, every, every) if len(every) <= _LARGEST_BY_COFACTORS else _eliminate(a)[0]


def _transposed(a: Node) -> Node:
    return _gather([a], _numbers(a).T)


def _cofactors(a: Node) -> Node:
    order = a.shape[0]
    if order > _LARGEST_BY_COFACTORS:
        # Cofactors are continuous, so a singular matrix has those of one a rounding error away.
        limits = np.finfo(a.dtype)
        rounding = _norm(a, a) * float(limits.eps) + float(limits.tiny)
        determinant, inverse = _eliminate(a, for_zero=rounding)
        return _at(determinant, (), a.shape) * _transposed(inverse)
    others = [[at for at in range(order) if at != left_out] for left_out in range(order)]
    minors = {(i, j): _minor(a, others[i], others[j]) for i, j in np.ndindex(a.shape)}
    return _stack([-minor if sum(at) % 2 else minor for at, minor in minors.items()], a.shape)


def _inverse(a: Node) -> Node:
    if a.shape[0] > _LARGEST_BY_COFACTORS:
        return _eliminate(a)[1]
    return _transposed(_cofactors(a)) / _at(_determinant(a), (), a.shape)


def _absolute(a: Node) -> Node:
    return ops.where(ops.less_equal(a, a.filled(0)), 0 - a, a)


def _sign(a: Node) -> Node:
    return ops.where(a > 0, a.filled(1), ops.where(a < 0, a.filled(-1), a))


def _arctan2(y: Node, x: Node) -> Node:
    rise, run = _absolute(y), _absolute(x)
    angle = ops.arctan(ops.where(ops.equal(rise, run), _sign(rise), rise / run))
    angle = ops.where(small.is_negative(x), math.pi - angle, angle)
    return ops.where(small.is_negative(y), -angle, angle)


def _power(base: Node, exponent: Node) -> Node | None:
    """Whole and half powers need only products and a root."""
    value = exponent.attributes["value"] if exponent.op is ops.constant else math.nan
    if not (abs(value) <= 16 and 2 * value % 1 == 0):
        return None
    factors = [composites.power(base, int(abs(value)))] if abs(value) >= 1 else []
    factors += [ops.sqrt(base)] * (value % 1 != 0)
    result: Node = reduce(operator.mul, factors) if factors else base.filled(1)
    return 1 / result if value < 0 else result


def _of_inputs(function: Callable[..., Node | None]) -> Callable[..., Node | None]:
    return lambda node, *inputs: function(*inputs)


_EXPANSIONS: dict[Op, Callable[..., Node | None]] = {
    ops.detach: lambda node, a: a,
    ops.reshape: lambda node, a: _stack([a], node.shape),
    ops.broadcast: lambda node, a: _at(a, (), node.shape),
    ops.transpose: lambda node, a: _gather([a], _numbers(a).transpose(node.attributes["axes"])),
    ops.part: lambda node, a: _at(a, _slices(node.attributes["ranges"])),
    ops.assemble: _assemble,
    ops.sum_axis: partial(_join_axis, operator.add),
    ops.product_axis: partial(_join_axis, operator.mul),
    ops.max_axis: partial(_join_axis, ops.maximum),
    ops.min_axis: partial(_join_axis, ops.minimum),
    ops.matmul: _matmul,
    ops.take: _take,
    ops.scatter_add: _scatter_add,
    small.cross: _cross,
    small.norm: _norm,
    small.determinant: _of_inputs(_determinant),
    small.cofactors: _of_inputs(_cofactors),
    small.inverse: _of_inputs(_inverse),
    small.arctan2: _of_inputs(_arctan2),
    ops.absolute: _of_inputs(_absolute),
    ops.sign: _of_inputs(_sign),
    ops.power: _of_inputs(_power),
    ops.relu: lambda node, a: ops.zero_where(a < 0, a),
    ops.gate: lambda node, a, b: ops.zero_where(ops.less_equal(b, b.filled(0)), a),
}


def expanded(node: Node) -> Node | None:
    """`node` in simpler ops, unless it is one of them."""
    return _EXPANSIONS[node.op](node, *node.inputs) if node.op in _EXPANSIONS else None


def expand_matrices(program: Program) -> Program:
    """Leaves only elementwise ops, `pick` and `choose`."""
    return rewrite_nodes(program, expanded)
