"""Each function here is plain Python too, and has to give the same as a kernel."""

import math
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest

import workbench as wb
from workbench import kernels as wk


def collatz(n):
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def smallest_factor(n):
    for factor in range(2, n):
        if factor * factor > n:
            break
        if n % factor:
            continue
        return factor
    return n


def first_pair(n):
    for a in range(1, n):
        for b in range(a):
            if a * a + b * b == n:
                return 100 * a + b
    return -1


def root(n):
    guess = n
    while True:
        better = (guess + n // guess) // 2
        if better >= guess:
            return guess
        guess = better


def graded(n, scale=2):
    if n < 10:
        if n % 2:
            return scale
        bonus = 1
    elif 10 <= n < 20 or not n % 7:
        return n and scale * n
    else:
        bonus = 5
    return bonus + n


def with_keywords(n):
    low, (high, _) = graded(scale=3, n=n), (graded(n + 1), 0)
    low, high = high, low
    return low - 2 * high


def ranges(n):
    total = 0
    for step in (-3, -1, 2):
        for k in range(n % 11 - 5, 4 - n % 7, step):
            total = total * 3 % 1009 + k
    for place, (a, b) in enumerate(
        zip(reversed(range(n % 9)), range(2, 30, 1 + n % 4), strict=False), 1
    ):
        total += place * a - b
    return total + len(range(n, 20))


def swaps(n):
    a, b, c = 0, 1, 2
    for _ in range(n % 13):
        a, b, c = b, c, a + b
    return 10_000 * a + 100 * b + c


def skips(n):
    total = 0
    for k in range(12):
        if k % 3 == n % 3:
            continue
        part = k
        while part > 0:
            part -= 2
            if part == n % 5:
                break
            total += part
        if total > n:
            break
    return total


FUNCTIONS = [
    collatz,
    smallest_factor,
    first_pair,
    root,
    graded,
    with_keywords,
    ranges,
    swaps,
    skips,
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_it_does_what_python_does(function, mode):
    @wk.kernel(mode=mode)
    def each(x: wk.Field[wk.i64]) -> wk.Field[wk.i64]:
        out = wk.zeros(len(x), wk.i64)
        for i, value in enumerate(x):
            out[i] = function(value)
        return out

    x = np.random.default_rng(0).permutation(np.arange(1, 108))
    assert each(x).tolist() == [function(value) for value in x.tolist()]
    assert "in parallel" in each.explain().path


def test_a_guard_protects_a_read(mode):
    @wk.kernel(mode=mode)
    def rises(x: wk.Field[wk.f32], limits: wk.Field[wk.f32]) -> int:
        count = 0
        for i in range(len(x)):
            if i + 1 < len(x) and x[i + 1] > x[i] and (len(limits) == 0 or x[i] < limits[0]):
                count += 1
        return count

    x = np.random.default_rng(0).random(101, "float32")
    assert rises(x, []).item() == (np.diff(x) > 0).sum()
    assert rises(x, [0.3]).item() == ((np.diff(x) > 0) & (x[:-1] < 0.3)).sum()
    assert rises([], []).item() == 0


def test_a_kernel_can_call_a_kernel_and_return_early():
    @wk.kernel
    def total(x: wk.Field[wk.f64]) -> wk.f64:
        found = 0.0
        for value in x:
            found += value
        return found

    @wk.kernel
    def last_mean(rows: wk.Field[wk.f64, 2], fallback: float = 0.5, *, skip: bool = False) -> float:
        if skip or rows.shape[1] == 0:
            return fallback
        return total(rows[-1]) / len(rows[0])

    assert last_mean([[1, 2], [3, 6]]).item() == 4.5
    assert last_mean(np.zeros((2, 0))).item() == 0.5
    assert last_mean([[1, 2]], 7, skip=True).item() == 7


def test_print_reaches_python_in_order(capsys, mode):
    @wk.kernel(mode=mode)
    def chatty(x: wk.Field[wk.vec2]):
        print('100%s "quoted" \\ */ é', end="!\n")
        for i in range(len(x)):
            print(i, x[i], f"{x[i].norm():.2f} {{}}", i > 0, sep="|")
        print()
        print(x[len(x)])

    with pytest.raises(IndexError):
        chatty([[3, 4], [0.1, 0]])
    lines = [
        '100%s "quoted" \\ */ é!',
        "0|[3.0, 4.0]|5.00 {}|False",
        "1|[0.1, 0.0]|0.10 {}|True",
        "",
    ]
    assert capsys.readouterr().out.splitlines() == lines


def test_an_assertion_is_an_error_with_its_line(define):
    check = define(
        "from workbench import kernels as wk\n@wk.kernel\ndef check(x: wk.Field[wk.f32]):\n"
        "    for value in x:\n        assert value > 0, 'must be %s positive'\n"
    )["check"]
    check([1, 2])
    with pytest.raises(
        wb.errors.InvalidValueError, match="must be %s positive\n  line 5, in check"
    ):
        check([1, -2])


def test_it_follows_the_constants_around_it():
    scale, shift, table, options = 2, np.array([1.0, 1.0]), [1, 2], {"gain": 1}
    settings, pair = SimpleNamespace(on=False), namedtuple("Pair", "low high")(0, 0)

    def helper(v):
        return v

    @wk.kernel
    def moved(v: wk.vec2, k: int) -> wk.vec2:
        if settings.on:
            return v
        return helper(scale * v + shift) * table[k] * options["gain"] + pair.high

    def result():
        return moved([1, 2], 1).tolist()

    assert result() == [6, 10]
    scale = 3
    assert result() == [8, 14]
    shift[0] = 0
    assert result() == [6, 14]
    table[1], options["gain"] = 1, 10
    assert result() == [30, 70]

    def opposite(v):
        return -v

    helper = opposite  # noqa: F811
    assert result() == [-30, -70]
    settings.on = True
    assert result() == [1, 2]


def test_names_that_mean_something_in_c_are_harmless(mode):
    @wk.kernel(mode=mode)
    def double(host: wk.Field[wk.f32], INT32_MAX: wk.f32, __x86_64__: wk.f32, größe: wk.f32):
        static = patience = 0.0
        for lane in range(len(host)):
            static += host[lane] * INT32_MAX
            patience += __x86_64__ + größe
        return static + patience

    assert double([1, 2], 10, 100, 1000).item() == 2230


def test_annotations_may_be_text(define):
    names = define(
        "from __future__ import annotations\nfrom workbench import kernels as wk\n"
        "@wk.kernel\ndef twice(v: wk.vec2) -> wk.vec2:\n    w: wk.vec2 = 2\n    return v * w\n"
    )
    assert names["twice"]([1, 2]).tolist() == [2, 4]


def test_tuples_pass_through_branches_and_loops(mode):
    def divide(n):
        for divisor in range(2, n):
            if n % divisor == 0:
                return divisor, n // divisor
        return 1, n

    def shuffle(n: int):
        state = (0, (1, 0.5))
        for k in range(n):
            count, (a, b) = state
            state = (count + 1, (b, a + b)) if k % 2 else state
        return state[0], *state[1], *divide(n)

    kernel = wk.kernel(mode=mode)(shuffle)
    for n in (0, 7, 15):
        assert tuple(each.item() for each in kernel(n)) == shuffle(n)


def test_less_usual_spellings():
    steps = range(1, 9, 3)

    def scaled(v, by=None):
        return v if by is None else v * by

    @wk.kernel
    def odd(x: wk.Field[wk.f32], k: wk.i32):
        v, total = wk.vec3(1.5, -math.inf, math.nan), 0
        for step in steps:
            total += step
        for _ in range(5, 5):
            total = 99
        fields = (x, wk.zeros(1))
        fields[1][0] = x[0, 0] + x[0]
        for a, b in zip(x, fields[1], strict=True):
            total += a * b
        return total, scaled(v).x, scaled(v, 2).x.astype(int), v.shape[0], round(k), v * x[0]

    *numbers, vector = odd([[2]], 7)
    assert [each.item() for each in numbers] == [20, 1.5, 3, 3, 7]
    np.testing.assert_array_equal(vector.numpy(), [3, -np.inf, np.nan])
    with pytest.raises(ValueError, match="differ in length"):
        odd([[2], [2]], 7)
    with pytest.raises(ValueError, match="k must be i32"):
        odd([[2]], 0.5)
