"""Where a kernel could easily mean something other than its Python does."""

import functools
import math

import numpy as np
import pytest

from workbench import kernels as wk

F64 = wk.Field[wk.f64]
VEC3 = wk.vector(3, wk.f64)


def mapped(function, number, *columns):
    @wk.kernel
    def each(a: wk.Field[number], b: wk.Field[number]):
        out = wk.zeros(len(a), number)
        for i in range(len(a)):
            out[i] = function(a[i], b[i])
        return out

    return each(*(np.array(column, number.dtype) for column in columns)).numpy()


def log10(a, b):
    return math.log10(a)


def log2(a, b):
    return np.log2(a)


def erf(a, b):
    return math.erf(a)


@pytest.mark.parametrize("number", [wk.f32, wk.f64])
def test_logarithms_are_whole_at_powers_and_accurate_between(number):
    for function, base, most in ((log10, 10, 38), (log2, 2, 126), (math.log, 3, 15)):
        powers = np.arange(-most + 1, most)
        found = mapped(function, number, float(base) ** powers, [base] * len(powers))
        np.testing.assert_array_equal(found, powers)
    x = np.array([0.3, 999, 1001, 1 + 1e-6, 0, np.inf], number.dtype)
    with np.errstate(divide="ignore"):
        expected = np.log10(x.astype(float))
    np.testing.assert_allclose(mapped(log10, number, x, x), expected, 4 * np.finfo(x.dtype).eps)


def test_a_logarithm_keeps_its_slope_at_a_power():
    @wk.kernel
    def digits(x: wk.f64):
        return math.log10(x)

    assert digits.gradients(1e3, wrt="x")["x"].item() == pytest.approx(1e-3 / math.log(10))


@pytest.mark.parametrize("number", [wk.f32, wk.f64])
def test_hypot_and_erf_keep_their_digits_at_every_size(number):
    limits = np.finfo(number.dtype)
    x = np.geomspace(float(limits.tiny) * 8, float(limits.max) / 8, 400).astype(number.dtype)
    x = np.concatenate([x, np.linspace(-1, 1, 41, dtype=number.dtype)])
    for y in (x * 3, np.full_like(x, 8)):
        np.testing.assert_allclose(mapped(np.hypot, number, x, y), np.hypot(x, y), 3 * limits.eps)
    expected = [math.erf(item) for item in x.tolist()]
    np.testing.assert_allclose(mapped(erf, number, x, x), expected, 16 * limits.eps)


@pytest.mark.parametrize("function", [np.arctan2, np.copysign])
def test_zeros_have_signs(function):
    a, b = np.meshgrid(*[[0.0, -0.0, 2.0, -8.0, np.inf, -np.inf]] * 2)
    found, expected = mapped(function, wk.f64, a.ravel(), b.ravel()), function(a, b).ravel()
    np.testing.assert_allclose(found, expected, 1e-15)
    np.testing.assert_array_equal(np.signbit(found), np.signbit(expected))


def test_integers_take_computed_exponents():
    bases, exponents = [2, -3, 0, 0, -1, -1, 1, 7], [62, 39, 0, 99, 10**9 + 1, 64, 500, 1]
    found = mapped(pow, wk.i64, bases, exponents)
    assert found.tolist() == [2**62, (-3) ** 39, 1, 0, -1, 1, 1, 7]
    for exponent in (-1, 64):
        with pytest.raises(ValueError, match="from 0 to 63"):
            mapped(pow, wk.i64, [2], [exponent])


def root_if_large(y):
    if y < 100:
        y = np.sqrt(y)
    return y


def after_a_loop(a: F64):
    total = 0.0
    for i in range(len(a)):
        y = a[i]
        for _ in range(5):
            y = np.sqrt(y)
        if a[i] > 0:
            total += 16 * y
    return total


def after_a_branch(a: F64):
    total = 0.0
    for i in range(len(a)):
        y = root_if_large(a[i])
        if a[i] > 0:
            total += y
    return total


def after_a_field(a: F64):
    total, roots = 0.0, wk.zeros(len(a), wk.f64)
    for i in range(len(a)):
        roots[i] = np.sqrt(a[i]) * np.sqrt(a[i]) / 2
    for i in range(len(a)):
        if a[i] > 0:
            total += roots[i]
    return total


def after_a_later_round(a: F64):
    last = 0.0
    for i in reversed(range(len(a))):
        last = np.sqrt(a[i])
    return last


def as_an_item(a: F64):
    return np.sqrt(VEC3(a[0], a[1], a[2]))[0]


def by_where(a: F64):
    v = VEC3(a[0], a[1], a[2])
    return np.where(v > 0, np.sqrt(v), 0).sum()


@pytest.mark.parametrize(
    "function",
    [after_a_loop, after_a_branch, after_a_field, after_a_later_round, as_an_item, by_where],
)
def test_a_value_that_goes_unused_adds_no_nan(function, mode):
    found = wk.kernel(function, mode=mode).gradients(np.array([1.0, 0, -1]), wrt="a")
    assert found["a"].numpy().tolist() == [0.5, 0, 0]


@pytest.mark.parametrize("zeros", [1, 2, 5])
def test_a_large_singular_matrix_has_cofactors(zeros):
    @wk.kernel
    def volume(m: wk.matrix(5, 5, wk.f64)):
        return m.determinant()

    m = np.diag([2.0] * (5 - zeros) + [0.0] * zeros)
    expected = np.diag([0, 0, 0, 0, 16.0 * (zeros == 1)])
    np.testing.assert_allclose(volume.gradients(m, wrt="m")["m"].numpy(), expected, atol=1e-13)


def test_a_wrapper_takes_its_own_arguments():
    def less(a, b):
        return a - b

    @functools.wraps(less)
    def swapped(b, a):
        return less(a, b)

    assert mapped(swapped, wk.f64, [1], [5]).tolist() == [4]


def test_a_changed_default_is_noticed():
    factors = [2.0]

    def scaled(x, by=factors):
        return x * by[0]

    @wk.kernel
    def apply(x: wk.f64):
        return scaled(x)

    before = apply(1.0).item()
    factors[0] = 3.0
    assert (before, apply(1.0).item()) == (2, 3)


def test_a_branch_may_guard_what_one_round_could_not_do():
    @wk.kernel
    def guarded(v: VEC3, k: wk.i64):
        total = 0.0
        for j in range(3):
            if 0 < j < k:
                total += v[j + 1] + 1 / j
        return total

    assert guarded([1, 2, 4], 2).item() == 5
    with pytest.raises(IndexError):
        guarded([1, 2, 4], 3)


def test_a_declared_axis_of_length_one_is_still_an_axis():
    @wk.kernel
    def everything(grid: wk.Field[wk.f64, 2]):
        total = 0.0
        for row in grid:
            for item in row:
                total += item
        return total

    assert everything(np.arange(4.0).reshape(4, 1)).item() == 6


def test_masks_lists_and_numpy_numbers(mode):
    @wk.kernel(mode=mode)
    def mixed(v: VEC3, j: wk.i64):
        mask, sums = v > 0, [0.0] * 3
        mask[j] = False
        sums[j] = np.mod(7, np.int32(v[2]))
        return np.where(mask, v, sums)

    assert mixed([1, 2, 4.5], 1).numpy().tolist() == [1, 3, 4.5]


ROWS, HUGE = [1, 0], np.array([2**63 + 5], np.uint64)


def bump(x):
    x[0] = 100.0
    return 1.0


def by_a_list(x: F64):
    return wk.mat2(x[0])[ROWS]


def too_large(x: F64):
    return x[0] + HUGE[0]


def written_twice(x: F64):
    x[0] += bump(x)


def too_long(x: F64):
    return np.zeros(300)[0]


def not_constant(x: F64):
    return np.full(3, x[0])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (by_a_list, "a list is no index"),
        (too_large, "does not fit"),
        (written_twice, "both sides write"),
        (too_long, "1 to 256 items"),
        (not_constant, "only constants"),
    ],
)
def test_what_would_differ_from_python_is_refused(function, message):
    with pytest.raises(wk.KernelError, match=message):
        wk.kernel(function)(np.ones(3))


def test_an_array_that_overlaps_itself_is_not_written():
    @wk.kernel
    def count(a: F64):
        for i in range(len(a)):
            a[i] = a[i] + 1

    memory = np.zeros(8)
    with pytest.raises(ValueError, match="items overlap"):
        count(np.lib.stride_tricks.as_strided(memory, (100,), (0,)))
    count(memory[::-2])
    assert memory.tolist() == [0, 1] * 4
