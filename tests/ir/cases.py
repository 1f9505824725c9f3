"""For each op: a reference in NumPy or SciPy, inputs inside its domain, and its attributes."""

from typing import NamedTuple

import numpy as np
from scipy import special

from workbench import ir
from workbench.ir import ops

rng = np.random.default_rng(0)


def normal(*shape):
    """Kept away from zero, where ReLU has its kink and division its pole."""
    values = rng.normal(size=shape or (7, 19))
    return values + np.copysign(0.1, values)


def whole(*shape):
    return rng.integers(-9, 10, shape or (7, 19))


class Case(NamedTuple):
    reference: object
    inputs: list
    attributes: dict = {}  # noqa: RUF012


def assemble(a, b):
    out = np.full((5, 4), 7, a.dtype)
    out[:2, ::2], out[4:1:-1, 1:2] = a, b
    return out


def scatter_add(values, positions):
    out = np.zeros((2, 19, 3), values.dtype)
    np.add.at(out, (slice(None), positions), values)
    return out


def last_mention(positions):
    out = np.full(19, -1)
    out[positions] = np.arange(len(positions))
    return out


def fused_matmul(a, b, bias, gate):
    before = (a @ b + bias) * (gate > 0)
    return np.stack([before, np.tanh(before)])


def quantized_matmul(rows, codes, scales):
    return rows @ (codes * np.repeat(scales, 32, axis=1)[:, : codes.shape[1]]).T


def sgd(weight, slope, rate, step, velocity):
    slope = slope + 0.1 * weight
    return weight - rate * (slope + 0.9 * (0.9 * velocity + slope))


def adam(weight, slope, rate, step, first, second):
    first, second = 0.9 * first + 0.1 * slope, 0.99 * second + 0.01 * slope**2
    change = first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
    return weight * (1 - rate * 0.1) - rate * change


def rmsprop(weight, slope, rate, step, velocity, second):
    slope = slope + 0.1 * weight
    root = np.sqrt(0.99 * second + 0.01 * slope**2)
    return weight - rate * (0.9 * velocity + slope / (root + 1e-8))


def update_case(reference, moments):
    inputs = [normal(19), normal(19), np.array(0.01), np.array(3), normal(19), abs(normal(19))]
    settings = {"weight_decay": 0.1, "momentum": 0.9, "smoothing": 0.99, "epsilon": 1e-8}
    return Case(reference, inputs[: 4 + moments], settings | {"variant": True})


def of_axis(reference, values):
    return Case(lambda a: reference(a, axis=1, keepdims=True), [values], {"axis": 1})


CURVES = {
    **{
        name: getattr(np, name)
        for name in (
            *("negative", "absolute", "sign", "floor", "ceil", "round", "sqrt", "exp", "expm1"),
            *("log", "log1p", "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh"),
            "tanh",
        )
    },
    "relu": lambda a: np.maximum(a, 0),
    "sigmoid": special.expit,
    "softplus": lambda a: np.logaddexp(a, 0),
    "normal_cdf": special.ndtr,
    "gelu": lambda a: a * special.ndtr(a),
    "silu": lambda a: a * special.expit(a),
}
PAIRS = [
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "maximum", "minimum"),
    *("equal", "not_equal", "less", "less_equal"),
]

labels = np.array([3, 18, 0, 3, 7, 7, 3])
with_zeros = normal(3, 4, 2)
with_zeros[0, 1, 0] = with_zeros[1, :2, 1] = 0
chain = (ir.Step(ops.less, (0, 1), ir.BOOL), ir.Step(ops.cast, (2,), ir.INT64))

CASES = {
    **{name: Case(reference, [normal()]) for name, reference in CURVES.items()},
    **{name: Case(CURVES[name], [abs(normal())]) for name in ("sqrt", "log", "log1p")},
    **{n: Case(CURVES[n], [0.9 * np.sin(normal())]) for n in ("arcsin", "arccos", "tan")},
    **{name: Case(getattr(np, name), [normal(), normal()]) for name in PAIRS},
    **{
        name: Case(getattr(np, name), [whole(), whole()])
        for name in ("bitwise_and", "bitwise_or", "bitwise_xor")
    },
    "power": Case(np.power, [abs(normal()), normal()]),
    "where": Case(np.where, [normal() > 0, normal(), normal()]),
    "gate": Case(lambda a, b: a * (b > 0), [normal(), normal()]),
    "logistic_loss": Case(lambda a, y: np.logaddexp(a, 0) - a * y, [normal(), rng.random((7, 19))]),
    "fused": Case(lambda a, b: (a < b) * 1, [normal(), normal()], {"steps": chain}),
    "cast": Case(lambda a: a.astype(float), [normal()], {"dtype": ir.FLOAT64}),
    "iota": Case(lambda: np.arange(6).reshape(2, 3), [], {"type": ir.Type((2, 3), ir.INT64)}),
    "constant": Case(
        lambda: np.full(3, 2.5), [], {"type": ir.Type((3,), ir.FLOAT64), "value": 2.5}
    ),
    "alias": Case(lambda a: a, [normal(3)]),
    "detach": Case(lambda a: a, [normal(3)]),
    "transpose": Case(lambda a: a.transpose(1, 2, 0), [normal(2, 3, 4)], {"axes": (1, 2, 0)}),
    "reshape": Case(lambda a: a.reshape(4, 6), [normal(2, 3, 4)], {"shape": (4, 6)}),
    "broadcast": Case(
        lambda a: np.broadcast_to(a, (2, 3, 4)), [normal(3, 1)], {"shape": (2, 3, 4)}
    ),
    "part": Case(
        lambda a: a[1:6:2, :3:-4], [normal()], {"ranges": (range(1, 6, 2), range(18, 3, -4))}
    ),
    "assemble": Case(
        assemble,
        [normal(2, 2), normal(3, 1)],
        {
            "shape": (5, 4),
            "places": ((range(2), range(0, 4, 2)), (range(4, 1, -1), range(1, 2))),
            "fill": 7,
        },
    ),
    "sum_axis": of_axis(np.sum, normal(2, 19, 3)),
    "product_axis": of_axis(np.prod, with_zeros),
    "max_axis": of_axis(np.max, normal(2, 19, 3)),
    "min_axis": of_axis(np.min, normal(3, 37)),
    "argmax": Case(lambda a: a.argmax(-1), [normal()]),
    "argmin": Case(lambda a: a.argmin(-1), [normal()]),
    "softmax": Case(lambda a: special.softmax(a, -1), [normal()]),
    "cross_entropy": Case(
        lambda a, y: -special.log_softmax(a, -1)[np.arange(7), y], [normal(), labels]
    ),
    "matmul": Case(np.matmul, [normal(2, 7, 5), normal(2, 5, 19)]),
    "fused_matmul": Case(
        fused_matmul,
        [normal(7, 5), normal(5, 83), normal(83), normal(7, 83)],
        {"bias": True, "gate": True, "activation": ops.tanh, "both": True},
    ),
    "quantized_matmul": Case(
        quantized_matmul, [normal(7, 75), whole(5, 75).astype("int8"), normal(5, 3) / 50]
    ),
    "position": Case(lambda i: i % 10, [whole()], {"length": 10, "wrap": True}),
    "true_positions": Case(np.flatnonzero, [labels > 3], {"count": 3}),
    "last_mention": Case(last_mention, [labels], {"count": 19}),
    "take": Case(lambda a, rows: a[:, rows], [normal(2, 19, 3), labels], {"axis": 1}),
    "scatter_add": Case(scatter_add, [normal(2, 7, 3), labels], {"axis": 1, "shape": (2, 19, 3)}),
    "solve": Case(np.linalg.solve, [normal(5, 5) + 4 * np.eye(5), normal(5, 2)]),
    "lstsq": Case(lambda a, b: np.linalg.lstsq(a, b)[0], [normal(7, 3), normal(7, 2)]),
    "assign": Case(lambda a, b: b, [normal(), normal()]),
    "sgd": update_case(sgd, 1),
    "adam": update_case(adam, 2),
    "rmsprop": update_case(rmsprop, 2),
}

ONLY = {"quantized_matmul": "float32", "solve": "float64", "lstsq": "float64"}

# These have no one right answer to compare with, so their properties are tested instead.
TESTED_ELSEWHERE = {
    **dict.fromkeys(["uniform", "normal", "integers", "permutation"], "tensors/test_random.py"),
    **dict.fromkeys(["svd", "eigh"], "linalg/test_solvers.py"),
    **dict.fromkeys(
        ["determinant", "cofactors", "inverse", "cross", "norm", "literal", "pick", "choose"],
        "kernels/test_matrices.py",
    ),
    **dict.fromkeys(["arctan2", "left_shift", "right_shift"], "kernels/test_arithmetic.py"),
    "compiled": "kernels/test_training.py",
}
