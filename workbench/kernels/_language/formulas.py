"""Functions of `math` that the op table lacks, written so that they keep their digits."""

import math
from functools import reduce

import numpy as np

from workbench.ir import Node, composites, ops
from workbench.ir.small import is_negative


def logarithm(x: Node, base: Node) -> Node:
    """Whole at each power of the base, so that `int` of it counts digits."""
    ratio = ops.log(x) / ops.log(base)
    whole = ops.round(ratio)
    slack = 2 * float(np.finfo(x.dtype).eps) * ops.absolute(whole)
    is_near = ops.absolute(whole - ratio) < slack
    return ratio + ops.detach(ops.where(is_near, whole - ratio, x.filled(0)))


def hypot(*sides: Node) -> Node:
    """Scaled by a power of two wherever the squares would leave the range of the dtype."""
    longest = reduce(ops.maximum, map(ops.absolute, sides))
    reach = np.finfo(longest.dtype).maxexp
    limit, step = 2.0 ** (reach * 3 // 8), 2.0 ** (reach * 3 // 4)
    scale = ops.where(longest > limit, longest.filled(1 / step), longest.filled(1))
    scale = ops.where(longest < 1 / limit, longest.filled(step), scale)
    return ops.sqrt(reduce(ops.add, [(side * scale) * (side * scale) for side in sides])) / scale


def erf(x: Node) -> Node:
    """By its series near zero, where the normal distribution's half would cancel."""
    is_small = ops.absolute(x) < 0.25
    small = ops.where(is_small, x, x.filled(0))
    terms = [(-1) ** n / (math.factorial(n) * (2 * n + 1)) for n in reversed(range(10))]
    series = reduce(lambda total, term: total * (small * small) + term, terms, x.filled(0))
    return ops.where(
        is_small, small * series * (2 / math.sqrt(math.pi)), 2 * ops.normal_cdf(x * 2**0.5) - 1
    )


def copysign(size: Node, sign: Node) -> Node:
    """`size` with the sign of `sign`."""
    return ops.where(ops.equal(is_negative(size), is_negative(sign)), size, -size)


def whole_power(base: Node, exponent: Node) -> Node:
    """Of integers, by repeated squaring. Beyond 63, only the exponent's parity counts."""
    one = base.filled(1)
    exponent = ops.where(exponent > 63, ops.bitwise_and(exponent, one) + 62, exponent)
    bits = [ops.bitwise_and(exponent, base.filled(2**bit)) > 0 for bit in range(6)]
    factors = [ops.where(on, composites.power(base, 2**bit), one) for bit, on in enumerate(bits)]
    return reduce(ops.multiply, factors)
