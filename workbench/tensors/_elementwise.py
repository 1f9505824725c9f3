"""The operators and functions of `Tensor` that work item by item."""

import math

from workbench.ir import composites, ops
from workbench.tensors._methods import binary, in_place, on_floats, rounding, unary
from workbench.tensors._tracked import Tracked


class Elementwise(Tracked):
    """The part of `Tensor` that is a table of ops."""

    __add__, __radd__ = binary(ops.add), binary(ops.add, reflected=True)
    __sub__, __rsub__ = binary(ops.subtract), binary(ops.subtract, reflected=True)
    __mul__, __rmul__ = binary(ops.multiply), binary(ops.multiply, reflected=True)
    __truediv__, __rtruediv__ = binary(ops.divide), binary(ops.divide, reflected=True)
    __floordiv__, __rfloordiv__ = binary(ops.floor_divide), binary(ops.floor_divide, reflected=True)
    __mod__, __rmod__ = binary(ops.remainder), binary(ops.remainder, reflected=True)
    __lt__, __gt__ = binary(ops.less), binary(ops.less, reflected=True)
    __le__, __ge__ = binary(ops.less_equal), binary(ops.less_equal, reflected=True)
    __eq__, __ne__ = binary(ops.equal), binary(ops.not_equal)  # type: ignore[assignment]
    __and__ = __rand__ = binary(ops.bitwise_and)
    __or__ = __ror__ = binary(ops.bitwise_or)
    __xor__ = __rxor__ = binary(ops.bitwise_xor)
    __rpow__ = binary(ops.power, reflected=True)
    __iadd__, __isub__ = in_place(ops.add), in_place(ops.subtract)
    __imul__, __itruediv__ = in_place(ops.multiply), in_place(ops.divide)
    __ifloordiv__, __imod__ = in_place(ops.floor_divide), in_place(ops.remainder)
    __iand__, __ior__ = in_place(ops.bitwise_and), in_place(ops.bitwise_or)
    __ixor__ = in_place(ops.bitwise_xor)
    __hash__ = object.__hash__

    copy = __pos__ = unary(composites.copy, "The same values in new, contiguous memory.")
    abs = __abs__ = unary(ops.absolute, "The magnitude of each item.")
    __neg__ = unary(ops.negative, "Each item with its sign changed.")
    __invert__ = unary(composites.invert, "The opposite of each boolean, or of each bit.")
    sign = unary(ops.sign, "-1, 0 or 1 for each item.")
    isnan = unary(lambda node: ops.not_equal(node, node), "Whether each item is NaN.")
    isfinite = unary(
        lambda node: ops.absolute(composites.as_float(node)) < math.inf,
        "Whether each item is neither infinite nor NaN.",
    )
    floor = rounding(ops.floor, "Each item rounded down.")
    ceil = rounding(ops.ceil, "Each item rounded up.")
    sqrt = on_floats(ops.sqrt, "The square root of each item.")
    exp = on_floats(ops.exp, "The exponential of each item.")
    expm1 = on_floats(ops.expm1, "``exp(x) - 1``, accurate near zero.")
    log = on_floats(ops.log, "The natural logarithm of each item.")
    log1p = on_floats(ops.log1p, "``log(1 + x)``, accurate near zero.")
    sin = on_floats(ops.sin, "The sine of each item, in radians.")
    cos = on_floats(ops.cos, "The cosine of each item, in radians.")
    tan = on_floats(ops.tan, "The tangent of each item, in radians.")
    arcsin = on_floats(ops.arcsin, "The inverse sine of each item.")
    arccos = on_floats(ops.arccos, "The inverse cosine of each item.")
    arctan = on_floats(ops.arctan, "The inverse tangent of each item.")
    sinh = on_floats(ops.sinh, "The hyperbolic sine of each item.")
    cosh = on_floats(ops.cosh, "The hyperbolic cosine of each item.")
    tanh = on_floats(ops.tanh, "The hyperbolic tangent of each item.")
    relu = on_floats(ops.relu, "Each item, or zero where it is negative.")
    sigmoid = on_floats(ops.sigmoid, "``1 / (1 + exp(-x))``.")
    softplus = on_floats(ops.softplus, "``log(1 + exp(x))``, computed without overflow.")
    gelu = on_floats(ops.gelu, "Each item times the normal distribution's share below it.")
    silu = on_floats(ops.silu, "``x * sigmoid(x)``.")
