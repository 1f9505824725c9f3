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
DTYPES = ["float32", "float64", "int64", "int8"]


@pytest.mark.parametrize(
    "function",
    [
        getattr(operator, name)
        for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "ge", "eq")
    ],
)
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


def test_float32_sums_do_not_drift():
    values = np.full((3_000_000, 2), 0.1, "float32")
    assert wb.tensor(values).mean(axis=0).numpy().tolist() == pytest.approx([0.1, 0.1], rel=1e-7)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [
        (1, 1, 1),
        (5, 0, 3),
        (0, 3, 2),
        (7, 9, 17),
        (64, 64, 2),
        (33, 700, 47),
        (401, 300, 530),
        (3, 20_001, 5),
        (800, 20, 1100),
        (13, 1024, 1100),
    ],
)
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_matmul_of_any_size_and_layout(dtype, rows, depth, columns, orders):
    # Small integers make every product exact.
    a = rng.integers(-4, 5, (rows, depth)).astype(dtype, order=orders[0])
    b = rng.integers(-4, 5, (depth, columns)).astype(dtype, order=orders[1])
    expected = (a.astype(float) @ b).astype(dtype)
    np.testing.assert_array_equal((wb.tensor(a) @ wb.tensor(b)).numpy(), expected, strict=True)


@given(
    shapes=arrays.mutually_broadcastable_shapes(
        signature=np.matmul.signature, min_side=0, max_side=4
    ),
    dtype=st.sampled_from([*DTYPES, "bool"]),
)
def test_stacks_and_vectors_multiply_as_in_numpy(shapes, dtype):
    a, b = (rng.integers(-99, 99, shape).astype(dtype) for shape in shapes.input_shapes)
    np.testing.assert_array_equal((wb.tensor(a) @ b).numpy(), a @ b, strict=True)


def test_a_row_of_a_product_does_not_depend_on_the_other_rows():
    a, b = wb.tensor(rng.normal(size=(50, 700))), wb.tensor(rng.normal(size=(700, 77)))
    assert (a[7:8] @ b).numpy().tobytes() == (a @ b)[7].numpy().tobytes()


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
    for exponent in (0, 1, 2, 5, -3, 0.5, 2.5, 40, np.float32(3), v):
        np.testing.assert_allclose(wb.tensor(abs(m)) ** exponent, abs(m) ** exponent)
    np.testing.assert_allclose(2 ** wb.tensor(m), 2**m)
    whole = wb.tensor([3, -2])
    assert [(whole**n).tolist() for n in (0, 39, -1)] == [[1, 1], [3**39, -(2**39)], [1 / 3, -0.5]]
    assert (wb.tensor([True, False]) ** 2).tolist() == [1, 0]


def test_logic_and_selection():
    x = np.array([-2.0, 0.0, np.nan, 1.5, np.inf])
    t = wb.tensor(x)
    for function in [
        lambda v: (v > 0) & ~(v >= 2) | (v != v) ^ (v <= -1),
        lambda v: ((v < 1) + (v > 1), (v < 2) * (v > 0)),
        lambda v: (np.isnan(v), np.isfinite(v)),
        lambda v: (v.clip(-1, 1), v.clip(max=0), np.maximum(0, v), np.minimum(v, x[::-1])),
        lambda v: np.where(v > 0, v, 7),
        lambda v: ~np.arange(3) & (v[:3] < 1),
    ]:
        np.testing.assert_array_equal(np.array(function(t)), function(x), strict=True)
    assert (t == None, t != "a") == (False, True)  # noqa: E711
    assert (wb.tensor([100], dtype="int8") < 300).item()
    assert (~wb.tensor([5])).item() == -6


def test_making_tensors():
    for found, expected in [
        (wb.zeros((2, 0)), np.zeros((2, 0))),
        (wb.ones(3, dtype="int8"), np.ones(3, "int8")),
        (wb.full((), 2**62 + 1), np.full((), 2**62 + 1)),
        (wb.arange(4), np.arange(4)),
        (wb.arange(9, 0, -4, dtype="float32"), np.arange(9, 0, -4, dtype="float32")),
        (wb.arange(3, 1), np.arange(3, 1)),
        (wb.arange(0.5, 2), np.arange(0.5, 2)),
        (wb.eye(3), np.eye(3)),
        (wb.tensor(wb.arange(2), dtype="bool"), np.array([False, True])),
    ]:
        np.testing.assert_array_equal(found.numpy(), expected, strict=True)


def test_python_sees_numbers_and_rows():
    t = wb.tensor([[1.25, 2], [3, 4]])
    assert [row.tolist() for row in t] == [[1.25, 2], [3, 4]]
    assert (int(t[0, 0]), f"{t[0, 0]:.1f}", "abcd"[t.argmax()], t.nbytes) == (1, "1.2", "d", 32)
    assert f"{t[0]}" == "tensor([1.25, 2.  ], dtype=float64)"


def test_arrays_are_shared_and_read_only_ones_stay_so():
    array = np.arange(6.0)
    assert np.shares_memory(wb.tensor(array).reshape(2, -1).T.numpy(), array)
    array.flags.writeable = False
    assert not wb.tensor(array).numpy().flags.writeable
    misaligned = np.frombuffer(b"\0" + array.tobytes(), float, offset=1)
    assert wb.tensor(misaligned).sum().item() == 15
    assert wb.tensor(np.arange(3, dtype=">i2")).dtype == "int64"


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
        (lambda x: x.astype("float16"), "dtype must be float32, float64, int64, int8 or bool"),
        (lambda x: bool(x > 0), r"use .any\(\) or .all\(\)"),
        (lambda x: len(x[0, 0]), "no axes has no length"),
        (lambda x: [1][x[0, 0]], "expected one integer"),
        (lambda x: x & x, "need booleans or integers"),
        (lambda x: (x > 0) - (x > 0), "booleans have no arithmetic"),
        (lambda x: x.astype(int) + 2**63, "does not fit in a tensor's int64"),
        (lambda x: x.transpose(0), "does not name each axis"),
        (lambda x: x.squeeze(0), "does not have length one"),
        (lambda x: x.broadcast_to(3, 3), "cannot broadcast"),
        (lambda x: x.reshape(1.5), "shape must be whole numbers"),
        (lambda x: x.softmax(None), "axis must be one whole number"),
        (lambda x: x[:0].max(), "at least one item"),
        (lambda x: x.astype("nonsense"), "dtype must be"),
        (lambda x: wb.zeros(-1), "cannot be negative"),
        (lambda x: wb.zeros((2**40, 2**40)), "too large"),
        (lambda x: wb.zeros(2**50), "cannot allocate"),
        (lambda x: wb.full(2, [1, 2]), "must be one number"),
        (lambda x: wb.arange(0, 1, 0), "step cannot be zero"),
        (lambda x: wb.Tensor([1]), "in lower case"),
        (lambda x: wb.tensor(np.ma.masked_invalid([np.nan])), "no missing values"),
        (lambda x: wb.tensor(np.array([2**63], "uint64")), "does not fit"),
        (lambda x: setattr(x * 2, "requires_grad", False), "computed from others"),
        (lambda x: setattr(x > 2, "requires_grad", True), "only floats"),
        (lambda x: wb.tensor(["a"]), "a tensor holds numbers or booleans"),
        (lambda x: wb.tensor([[1], [1, 2]]), "cannot make a tensor of this data"),
        (lambda x: wb.tensor([1], requires_grad=True), "only floats can have a gradient"),
    ],
)
def test_mistakes_are_explained(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action(wb.tensor(np.ones((2, 3)), requires_grad=True))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
@pytest.mark.parametrize("decimals", [-2, -1, 0, 1, 3])
def test_rounding_to_decimals_is_numpys(dtype, decimals):
    values = np.array([0.25, -1.2345, 25, 35, 1250.5, -149.96]).astype(dtype)
    found = wb.tensor(values).round(decimals).numpy()
    np.testing.assert_array_equal(found, values.round(decimals), strict=True)


def test_membership_looks_at_every_item():
    table = wb.arange(6).reshape(2, 3)
    assert (4 in table, 6 in table) == (True, False)


def test_a_wrong_call_names_the_method():
    with pytest.raises(TypeError, match=r"Tensor\.exp\(\) takes"):
        wb.ones(1).exp(2)
