import copy
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import workbench as wb

rng = np.random.default_rng(0)
DTYPES = ["float32", "float64", "int64"]


@pytest.mark.parametrize("function", [operator.add, operator.sub, operator.mul, operator.truediv])
@given(
    shapes=arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=4),
    dtypes=st.tuples(st.sampled_from(DTYPES), st.sampled_from([*DTYPES, "bool"])),
)
def test_broadcasting_and_promotion_follow_numpy(function, shapes, dtypes):
    a, b = (
        np.asarray(rng.integers(1, 9, s)).astype(d)
        for s, d in zip(shapes.input_shapes, dtypes, strict=True)
    )
    for left, right in [(a, b), (a, 2), (0.5, a)]:
        tensors = [wb.tensor(x) if isinstance(x, np.ndarray) else x for x in (left, right)]
        np.testing.assert_array_equal(
            function(*tensors).numpy(), function(left, right), strict=True
        )


@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2), ()])
@pytest.mark.parametrize("shape", [(3, 4, 5), (2, 300, 301), (0, 2, 3)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_sums(axis, shape, keepdims):
    for values in (rng.normal(size=shape), rng.integers(-9, 9, shape).T, rng.random(shape) < 0.5):
        found = wb.tensor(values).sum(axis, keepdims=keepdims).numpy()
        np.testing.assert_allclose(
            found, values.sum(axis, keepdims=keepdims), atol=1e-11, strict=True
        )


def test_float32_sums_do_not_drift():
    values = np.full((3_000_000, 2), 0.1, "float32")
    assert wb.tensor(values).mean(axis=0).numpy().tolist() == pytest.approx([0.1, 0.1], rel=1e-7)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [(1, 1, 1), (5, 0, 3), (0, 3, 2), (7, 9, 17), (64, 64, 2), (33, 700, 47), (401, 300, 530)],
)
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_matmul_of_any_size_and_layout(dtype, rows, depth, columns, orders):
    # Small integers make every product exact.
    a = rng.integers(-4, 5, (rows, depth)).astype(dtype, order=orders[0])
    b = rng.integers(-4, 5, (depth, columns)).astype(dtype, order=orders[1])
    np.testing.assert_array_equal((wb.tensor(a) @ wb.tensor(b)).numpy(), a @ b, strict=True)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("shape", [(150, 90), (30, 700), (700, 30)])
def test_the_same_bits_on_any_number_of_threads(on_threads, shape):
    a, b = (wb.tensor(rng.normal(size=(n, 333)), dtype="float32") for n in shape)
    results = on_threads(lambda: ((a @ b.T).relu().sum(axis=0) * (a @ b.T)).numpy().tobytes())
    assert len(set(results)) == 1


def test_vectors_powers_and_arrays_on_the_left():
    m, v = rng.normal(size=(3, 3)), rng.normal(size=3)
    np.testing.assert_allclose(wb.tensor(m) @ v, m @ v)
    np.testing.assert_allclose(v @ wb.tensor(m), v @ m)
    for exponent in (0, 1, 2, 5, -3, 0.5):
        np.testing.assert_allclose(wb.tensor(abs(m)) ** exponent, abs(m) ** exponent)
    assert wb.tensor(m).argmax().item() == m.argmax()


def test_arrays_are_shared_and_read_only_ones_stay_so():
    array = np.arange(6.0)
    assert np.shares_memory(wb.tensor(array).reshape(2, -1).T.numpy(), array)
    array.flags.writeable = False
    assert not wb.tensor(array).numpy().flags.writeable
    misaligned = np.frombuffer(b"\0" + array.tobytes(), float, offset=1)
    assert wb.tensor(misaligned).sum().item() == 15
    assert wb.tensor(np.arange(3, dtype=">i2")).dtype == "int64"


def test_gradients_add_up_across_uses_and_calls():
    x = wb.tensor([1.0, 2.0], requires_grad=True)
    frozen = wb.tensor([5.0, 7.0])
    for expected in ([8, 13], [16, 26]):
        (x * x + x * frozen + x * x.detach()).sum().backward()
        assert x.grad.numpy().tolist() == expected
    assert frozen.grad is None


def test_a_long_chain_does_not_overflow_the_stack():
    x = y = wb.tensor(1.0, requires_grad=True)
    for _ in range(20_000):
        y = -y
    y.backward()
    assert x.grad.item() == 1


def test_copies_are_independent():
    x = wb.tensor([1.0], requires_grad=True)
    for twin in (copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        (twin * 3).sum().backward()
        assert (twin.grad.item(), x.grad) == (3, None)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda x: x.backward(), r"a loss must be one float, not float64\[2, 3\]"),
        (lambda x: x.detach().sum().backward(), "depends on none that was made with requires_grad"),
        (lambda x: x + np.ones(2), r"cannot add float64\[2, 3\] and float64\[2\]"),
        (lambda x: x @ x, "their sizes do not agree"),
        (lambda x: x.reshape(4, -1), r"cannot reshape float64\[2, 3\] to \[4, -1\]"),
        (lambda x: x.sum(axis=2), "axis=2 does not name distinct axes"),
        (lambda x: x.item(), "expected a tensor of one item"),
        (lambda x: x.reshape(*[1] * 8, 6), "at most 8 axes"),
        (lambda x: x.astype("float16"), "dtype must be float32, float64, int64 or bool"),
        (lambda x: wb.tensor(["a"]), "a tensor holds numbers or booleans"),
        (lambda x: wb.tensor([[1], [1, 2]]), "cannot make a tensor of this data"),
        (lambda x: wb.tensor([1], requires_grad=True), "only floats can have a gradient"),
    ],
)
def test_mistakes_are_explained(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action(wb.tensor(np.ones((2, 3)), requires_grad=True))
