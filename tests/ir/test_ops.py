"""One harness for the op table: values against NumPy, derivatives against finite differences."""

import numpy as np
import pytest

import workbench as wb
from tests.ir.cases import CASES, CURVES, ONLY, PAIRS, TESTED_ELSEWHERE, normal
from workbench.ir import TABLE
from workbench.tensors import compute


def apply(name, tensors):
    return compute(lambda *nodes: TABLE[name](*nodes, **CASES[name].attributes), *tensors)


def awkward(array):
    """The same values, read-only and running backwards through every other item."""
    if array.ndim == 0:
        return array
    view = np.repeat(array[..., ::-1], 2, axis=-1)[..., ::-2]
    view.flags.writeable = False
    return view


def test_every_op_has_a_case():
    assert {*CASES, *TESTED_ELSEWHERE, "variable"} == set(TABLE)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("name", CASES)
def test_values(name):
    for dtype in [ONLY[name]] if name in ONLY else ["float32", "float64"]:
        tolerance = 1e-5 if dtype == "float32" else 1e-12
        given = CASES[name].inputs
        arrays = [a.astype(dtype) if a.dtype.kind == "f" and a.ndim else a for a in given]
        expected = CASES[name].reference(*arrays)
        for layout in [np.copy] if TABLE[name].in_place else [np.copy, awkward]:
            found = apply(name, [wb.tensor(layout(array)) for array in arrays]).numpy()
            assert found.shape == expected.shape
            np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", [name for name in CASES if TABLE[name].derivative])
def test_derivatives(name):
    reference, arrays, _ = CASES[name]
    weights = normal(1) * np.cos(np.arange(reference(*arrays).size))
    tensors = [wb.tensor(array, requires_grad=array.dtype.kind == "f") for array in arrays]
    (apply(name, tensors).ravel() * weights).sum().backward()
    for index, tensor in enumerate(tensors):
        if not tensor.requires_grad:
            continue

        def loss(shift, index=index):
            moved = [a + shift if i == index else a for i, a in enumerate(arrays)]
            return reference(*moved).ravel() @ weights

        steps = 1e-6 * np.eye(tensor.size).reshape(-1, *tensor.shape)
        expected = [(loss(step) - loss(-step)) / 2e-6 for step in steps]
        # Central differences with this step are good to about 1e-8.
        np.testing.assert_allclose(tensor.grad.numpy().ravel(), expected, rtol=1e-6, atol=1e-7)


def every_magnitude(dtype):
    info = np.finfo(dtype)
    rng = np.random.default_rng(1)
    exponents = np.linspace(np.log2(info.smallest_subnormal), info.maxexp - 1e-3, 4001)
    edges = [0, 1, np.inf, np.nan, np.log(info.max), np.log(info.max) + 0.6, 1 - info.epsneg]
    turns = np.pi / 2 * np.r_[1:200, 3000:3100, 500_000:500_100]
    values = np.r_[2**exponents, rng.random(3000), rng.random(3000) * 110, edges, turns]
    return np.r_[values, -values].astype(dtype)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", CURVES)
def test_functions_are_within_a_few_units_in_the_last_place_everywhere(name, dtype):
    x, info = every_magnitude(dtype), np.finfo(dtype)
    is_normal = name in ("normal_cdf", "gelu")
    with np.errstate(all="ignore"):
        expected = CURVES[name](x.astype(float if is_normal else np.longdouble)).astype(dtype)
        # Rounding the square in the normal tail's exponent costs that many units, in SciPy too.
        units = 4 + is_normal * (4 + 2 * np.clip(x, -40, 0) ** 2)
        # A product with a subnormal factor has only that factor's precision.
        floor = (
            info.tiny * 1000 if name in ("gelu", "silu", "normal_cdf") else info.smallest_subnormal
        )
        found = compute(TABLE[name], wb.tensor(x)).numpy()
        close = abs(found - expected) <= units * info.eps * abs(expected) + floor
    wrong = ~(close | (found == expected) | (np.isnan(found) & np.isnan(expected)))
    assert not wrong.any(), (x[wrong], found[wrong], expected[wrong])
    assert compute(TABLE[name], wb.tensor(x[5:-2])).numpy().tobytes() == found[5:-2].tobytes()


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int8"])
def test_arithmetic_on_extreme_values_follows_numpy(dtype):
    if dtype.startswith("float"):
        values = [0, -0.0, 1, -1, 0.1, 7, -2.5, np.inf, -np.inf, np.nan, np.finfo(dtype).max]
    else:
        values = [0, 1, -1, 7, -3, np.iinfo(dtype).min, np.iinfo(dtype).max]
    a, b = np.meshgrid(*[np.array(values, dtype)] * 2)
    for name in PAIRS:
        with np.errstate(all="ignore"):
            found = getattr(np, name)(wb.tensor(a), wb.tensor(b))
            np.testing.assert_array_equal(found.numpy(), getattr(np, name)(a, b), name, strict=True)
    for name in ("negative", "absolute", "sign"):
        np.testing.assert_array_equal(apply(name, [wb.tensor(a)]).numpy(), CURVES[name](a))


@pytest.mark.parametrize("name", ["floor", "ceil", "round", "sign", "floor_divide"])
def test_an_op_with_no_derivative_is_named(name):
    tensors = [wb.tensor(array, requires_grad=True) for array in CASES[name].inputs]
    with pytest.raises(wb.errors.GradientError, match=f"on {name}, which has no derivative"):
        apply(name, tensors).sum().backward()


@pytest.mark.parametrize(
    ("name", "bad"), [("take", 19), ("cross_entropy", -1), ("scatter_add", 19)]
)
def test_an_index_out_of_range_is_an_error(name, bad):
    values = wb.tensor(CASES[name].inputs[0])
    with pytest.raises(IndexError, match=f"{bad} is outside 0 to 18"):
        apply(name, [values, wb.tensor([0] * 6 + [bad])])
