import math

import numpy as np
import pytest

import workbench as wb
from workbench import kernels as wk

EDGES = [0, -0.0, 1, -1, 0.1, 7, -2.5, 0.5, 1.5, 1e-40, np.inf, -np.inf, np.nan]
NAMES = {"float32": "f32", "float64": "f64", "int32": "i32", "int64": "i64"}


def elementwise(define, expressions, dtype, mode, result=None):
    """Gives a function of `a` and `b` with a row for each expression."""
    lines = "".join(f"        out[{row}, i] = {text}\n" for row, text in enumerate(expressions))
    kind, result = f"wk.Field[wk.{NAMES[dtype]}]", result or dtype
    function = define(
        "import math\nimport numpy as np\nfrom workbench import kernels as wk\n"
        f"def each(x: {kind}, y: {kind}, out: wk.Field[wk.{NAMES[result]}]):\n"
        f"    for i in range(len(x)):\n        a, b = x[i], y[i]\n{lines}"
    )["each"]

    def run(a, b):
        out = np.zeros((len(expressions), len(a)), result)
        wk.kernel(mode=mode)(function)(a, b, out)
        return out

    return run


def pairs(values, dtype):
    return [side.ravel() for side in np.meshgrid(*[np.array(values, dtype)] * 2)]


def in_numpy(expressions, a, b):
    with np.errstate(all="ignore"):
        return [eval(text, {"np": np, "a": a, "b": b}) for text in expressions]


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_exact_operations_on_extreme_floats_follow_numpy(define, dtype, mode):
    texts = ["a + b", "a - b", "a * b", "a / b", "a // b", "a % b", "-a", "abs(a)", "a ** 2"]
    texts += [f"a {sign} b" for sign in ("<", "<=", ">", ">=", "==", "!=")]
    texts += [f"np.{name}(a)" for name in ("sqrt", "floor", "ceil", "round", "sign", "square")]
    texts += [f"np.{name}(a)" for name in ("isnan", "isinf", "isfinite")]
    texts += ["np.maximum(a, b)", "np.minimum(a, b)", "np.where(a < b, a, b)", "np.clip(a, -1, b)"]
    a, b = pairs(EDGES, dtype)
    found = elementwise(define, texts, dtype, mode)(a, b)
    for text, row, expected in zip(texts, found, in_numpy(texts, a, b), strict=True):
        np.testing.assert_array_equal(row, expected, err_msg=text)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integers_wrap_and_round_as_in_numpy(define, dtype, mode):
    texts = [f"a {sign} b" for sign in ("+", "-", "*", "&", "|", "^", "<<", ">>", "<", "==")]
    texts += ["a // (b | 1)", "a % (b | 1)", "a // 7", "a % -3", "~a", "-a", "abs(a)", "a ** 3"]
    texts += ["np.sign(a)", "np.maximum(a, b)", "(a < b) & (a != 0)", "(a > 0) ^ (b > 0)"]
    limits = np.iinfo(dtype)
    a, b = pairs([0, 1, -1, 7, -3, 31, 32, 64, limits.min, limits.max], dtype)
    found = elementwise(define, texts, dtype, mode)(a, b)
    for text, row, expected in zip(texts, found, in_numpy(texts, a, b), strict=True):
        np.testing.assert_array_equal(row, expected, err_msg=text)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_curves_have_the_bits_of_the_tensors(define, dtype, mode):
    names = ["exp", "expm1", "log", "log1p", "sin", "cos", "tan", "arcsin", "arccos", "arctan"]
    names += ["sinh", "cosh", "tanh", "sigmoid", "softplus", "gelu", "silu", "relu"]
    a = np.concatenate([EDGES, np.linspace(-3, 3, 50)]).astype(dtype)
    found = elementwise(define, [f"a.{name}()" for name in names], dtype, mode)(a, a)
    for name, row in zip(names, found, strict=True):
        np.testing.assert_array_equal(row, getattr(wb.tensor(a), name)().numpy(), err_msg=name)


def test_functions_of_math_give_what_python_does(define, mode):
    texts = [f"math.{name}(a)" for name in ("log2", "log10", "erf", "floor", "ceil", "acos")]
    texts += [f"math.{name}(b, a)" for name in ("atan2", "hypot")]
    texts += ["math.atan2(a, b)", "math.atan2(0 * a, b)", "math.pow(a, b)", "a ** b", "2 ** b"]
    texts += [f"a ** {power}" for power in (0, 1, 3, -1, 0.5, -0.5, 1.5, -2.5, 0.3)]
    texts += ["round(9 * b)", "int(9 * b)", "min(a, b, 0.4)", "max([a, b])", "bool(a) + 1"]
    a, b = np.linspace(0.05, 1, 21), np.linspace(-2, 2, 21)
    found = elementwise(define, texts, "float64", mode)(a, b)
    for text, row in zip(texts, found, strict=True):
        each = zip(a.tolist(), b.tolist(), strict=True)
        expected = [eval(text, {"math": math, "a": p, "b": q}) for p, q in each]
        np.testing.assert_allclose(row, expected, rtol=1e-13, atol=1e-15, err_msg=text)


def test_a_python_number_takes_the_dtype_that_it_meets():
    @wk.kernel
    def mixed(small: wk.f32, large: wk.f64, whole: wk.i32):
        return small * 0.1, large * 0.1, small + large, whole * small, whole / 2, whole + 2**40

    found = mixed(3, 3, 3)
    assert [str(each.dtype) for each in found] == [f"float{n}" for n in (32, 64, 64, 32, 64)] + [
        "int64"
    ]
    expected = [np.float32(3) * np.float32(0.1), 3 * 0.1, 6, 9, 1.5, 3 + 2**40]
    assert [each.item() for each in found] == expected


def test_a_variable_is_as_wide_as_it_ever_gets():
    @wk.kernel
    def sums(x: wk.Field[wk.vec2], n: wk.Field[wk.i32]):
        whole, count, vector = 0, 0, 0
        for i in range(len(x)):
            whole += x[i].x
            count += n[i]
            vector += x[i]
        return whole, count, vector

    found = sums([[0.5, 1], [0.25, 2]], np.int32([2**31 - 1] * 2))
    assert [each.tolist() for each in found] == [0.75, 2**32 - 2, [0.75, 3]]


def test_dividing_an_integer_by_zero_is_an_error(mode):
    @wk.kernel(mode=mode)
    def halve(x: wk.Field[wk.i64]) -> int:
        total = 0
        for value in x:
            if value != 5:
                total += 100 // (value - 5) + 100 % (value - 7)
        return total

    assert halve([5, 6] * 10).item() == 1000
    with pytest.raises(wb.errors.InvalidValueError, match=r"division by zero\n.*total \+= 100 //"):
        halve([5, 6] * 10 + [7])
