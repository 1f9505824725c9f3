"""One harness for the op table: values against NumPy, derivatives against finite differences."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import special

import workbench as wb
from workbench import ir
from workbench.ir import ops
from workbench.tensors import compute

rng = np.random.default_rng(0)


def normal(*shape):
    """Kept away from zero, where ReLU has its kink and division its pole."""
    values = rng.normal(size=shape)
    return values + np.copysign(0.1, values)


class Case(NamedTuple):
    reference: object
    inputs: list
    attributes: dict = {}  # noqa: RUF012


def adamw(weight, slope, first, second, rate, step):
    first, second = 0.9 * first + 0.1 * slope, 0.99 * second + 0.01 * slope**2
    change = first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
    return weight * (1 - rate * 0.1) - rate * change


labels = rng.integers(0, 19, 7)
CASES = {
    "add": Case(np.add, [normal(7, 19), normal(7, 19)]),
    "subtract": Case(np.subtract, [normal(7, 19), normal(7, 19)]),
    "multiply": Case(np.multiply, [normal(7, 19), normal(7, 19)]),
    "divide": Case(np.divide, [normal(7, 19), normal(7, 19)]),
    "negative": Case(np.negative, [normal(7, 19)]),
    "exp": Case(np.exp, [normal(7, 19)]),
    "log": Case(np.log, [abs(normal(7, 19))]),
    "sqrt": Case(np.sqrt, [abs(normal(7, 19))]),
    "relu": Case(lambda a: np.maximum(a, 0), [normal(7, 19)]),
    "gate": Case(lambda a, b: a * (b > 0), [normal(7, 19), normal(7, 19)]),
    "cast": Case(lambda a: a.astype(float), [normal(7, 19)], {"dtype": ir.FLOAT64}),
    "transpose": Case(np.transpose, [normal(2, 3, 4)]),
    "reshape": Case(lambda a: a.reshape(4, 6), [normal(2, 3, 4)], {"shape": (4, 6)}),
    "broadcast": Case(
        lambda a: np.broadcast_to(a, (2, 3, 4)), [normal(3, 1)], {"shape": (2, 3, 4)}
    ),
    "sum_axis": Case(lambda a: a.sum(1, keepdims=True), [normal(2, 19, 3)], {"axis": 1}),
    "matmul": Case(np.matmul, [normal(7, 5), normal(5, 19)]),
    "softmax": Case(lambda a: special.softmax(a, -1), [normal(7, 19)]),
    "cross_entropy": Case(
        lambda a, y: -special.log_softmax(a, -1)[np.arange(7), y], [normal(7, 19), labels]
    ),
    "one_hot": Case(lambda y: np.eye(19)[y], [labels], {"classes": 19, "dtype": ir.FLOAT64}),
    "argmax": Case(lambda a: a.argmax(-1), [normal(7, 19)]),
    "take": Case(lambda a, rows: a[rows], [normal(19, 3), labels]),
    "fused_matmul": Case(
        lambda a, b, bias, gate: np.maximum(a @ b + bias, 0) * (gate > 0),
        [normal(7, 5), normal(5, 19), normal(19), normal(7, 19)],
        {"bias": True, "relu": True, "gate": True},
    ),
    "adamw": Case(
        adamw,
        [normal(19), normal(19), normal(19), abs(normal(19)), np.array(0.01), np.array(3.0)],
        {"beta1": 0.9, "beta2": 0.99, "epsilon": 1e-8, "weight_decay": 0.1},
    ),
    "detach": Case(lambda a: a, [normal(3)]),
}


def apply(name, tensors):
    return compute(lambda *nodes: ops.TABLE[name](*nodes, **CASES[name].attributes), *tensors)


def awkward(array):
    """The same values, read-only and running backwards through every other item."""
    if array.ndim == 0:
        return array
    view = np.repeat(array[..., ::-1], 2, axis=-1)[..., ::-2]
    view.flags.writeable = False
    return view


def test_every_op_has_a_case():
    assert set(CASES) == set(ops.TABLE) - {"variable", "constant"}


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-5), ("float64", 1e-12)])
@pytest.mark.parametrize("layout", [np.copy, awkward])
@pytest.mark.parametrize("name", CASES)
def test_values(name, layout, dtype, tolerance):
    arrays = [a.astype(dtype) if a.dtype.kind == "f" and a.ndim else a for a in CASES[name].inputs]
    expected = CASES[name].reference(*arrays)
    layout = np.copy if ops.TABLE[name].in_place else layout
    found = apply(name, [wb.tensor(layout(array)) for array in arrays]).numpy()
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", [n for n in CASES if ops.TABLE[n].derivative and n != "detach"])
def test_derivatives(name):
    reference, arrays, _ = CASES[name]
    weights = normal(*reference(*arrays).shape)
    tensors = [wb.tensor(array, requires_grad=array.dtype.kind == "f") for array in arrays]
    (apply(name, tensors) * weights).sum().backward()
    for index, tensor in enumerate(tensors):
        if not tensor.requires_grad:
            continue

        def loss(shift, index=index):
            moved = [a + shift if i == index else a for i, a in enumerate(arrays)]
            return (reference(*moved) * weights).sum()

        steps = 1e-6 * np.eye(tensor.size).reshape(-1, *tensor.shape)
        expected = [(loss(step) - loss(-step)) / 2e-6 for step in steps]
        # Central differences with this step are good to about 1e-8.
        np.testing.assert_allclose(tensor.grad.numpy().ravel(), expected, rtol=1e-6, atol=1e-7)


def test_an_op_with_no_derivative_is_named():
    source = wb.tensor(normal(19, 3), requires_grad=True)
    with pytest.raises(wb.errors.GradientError, match="depends on take, which has no derivative"):
        apply("take", [source, wb.tensor(labels)]).sum().backward()


@pytest.mark.parametrize(("name", "bad"), [("take", 19), ("cross_entropy", -1)])
def test_an_index_out_of_range_is_an_error(name, bad):
    values = wb.tensor(CASES[name].inputs[0])
    with pytest.raises(IndexError, match=f"{bad} is outside 0 to 18"):
        apply(name, [values, wb.tensor([0] * 6 + [bad])])
