import datetime as dt
import math
import operator
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]

int64 = st.integers(-(2**63), 2**63 - 1)
floats = st.floats(allow_nan=False)


def pairs(left, right):
    """Rows with gaps, after one without, so that both columns have a type."""
    rest = st.lists(st.tuples(st.none() | left, st.none() | right), max_size=70)
    return st.builds(lambda first, more: [first, *more], st.tuples(left, right), rest)


def by_python(function, rows):
    def one(a, b):
        try:
            result = None if None in (a, b) else function(a, b)
        except ZeroDivisionError:
            return None
        return None if isinstance(result, float) and math.isnan(result) else result

    return [one(a, b) for a, b in rows]


def by_workbench(function, rows):
    left, right = zip(*rows, strict=True)
    return function(wb.Column(left), wb.Column(right)).to_list()


@pytest.mark.parametrize("function", ARITHMETIC)
@given(rows=pairs(int64, int64) | pairs(st.integers(-99, 99), st.integers(-3, 3)))
def test_integer_arithmetic_is_exact_or_raises(function, rows):
    expected = by_python(function, rows)
    if all(value is None or -(2**63) <= value < 2**63 for value in expected):
        assert by_workbench(function, rows) == expected
    else:
        with pytest.raises(OverflowError, match="is not a 64-bit integer"):
            by_workbench(function, rows)


@pytest.mark.parametrize("function", [*ARITHMETIC, operator.truediv])
@given(rows=pairs(st.floats(-1e6, 1e6), st.floats(0.001, 1e3) | st.floats(-1e3, -0.001)))
def test_float_arithmetic_follows_python(function, rows):
    assert by_workbench(function, rows) == by_python(function, rows)


@pytest.mark.parametrize("function", COMPARISONS)
@given(rows=pairs(int64, floats) | pairs(floats, int64) | pairs(st.text(), st.text()))
def test_comparisons_follow_python(function, rows):
    assert by_workbench(function, rows) == by_python(function, rows)


def test_integers_past_2_to_the_53_do_not_equal_their_float():
    column = wb.Column([2**53, 2**53 + 1, 2**63 - 1])
    assert (column == float(2**53)).to_list() == [True, False, False]
    assert (column < 2**63).to_list() == [True, True, True]


@pytest.mark.parametrize("function", [operator.and_, operator.or_, operator.xor])
def test_logic_has_three_values(function):
    left, right = [True, False, None] * 30, ([True] * 3 + [False] * 3 + [None] * 3) * 10
    expected = function(pd.array(left, "boolean"), pd.array(right, "boolean"))
    assert function(wb.Column(left), wb.Column(right)).to_pandas().array.equals(expected)


def test_scalars_and_sequences_on_either_side():
    column = wb.Column([1, -2, None])
    assert (10 - column).to_list() == [9, 12, None]
    assert (np.float32(0.5) * column).to_list() == [0.5, -1, None]
    assert (np.array([1, 1, 1]) + column).to_list() == [2, -1, None]
    assert (pd.Series([3, 3, 3], index=[7, 3, 9]) > column).to_list() == [True, True, None]
    assert (column**3).to_list() == [1, -8, None]
    assert abs(column).to_list() == [1, 2, None]
    assert (-column).to_list() == [-1, 2, None]
    assert (~(column > 0)).to_list() == [False, True, None]
    assert (column + None).to_list() == [None] * 3
    assert column.is_missing().to_list() == [False, False, True]


def test_undefined_results_are_missing():
    assert (wb.Column([0, 1, -1]) / 0).to_list() == [None, math.inf, -math.inf]
    assert (wb.Column([-1.0, 4.0]) ** 0.5).to_list() == [None, 2.0]
    assert (wb.Column([None, 2.0]) ** 0).to_list() == [None, 1.0]


def test_long_columns_are_computed_in_parallel(on_threads):
    values = np.random.default_rng(0).normal(size=200_001)
    values[::7] = np.nan
    for result in on_threads(lambda: (wb.Column(values) * 2 > 1).to_numpy()):
        np.testing.assert_array_equal(result, np.where(np.isnan(values), np.nan, values * 2 > 1))


def test_times():
    times = wb.Column(
        pd.to_datetime(["2021-03-01 12:00", None, "2021-03-03 00:00"]).tz_localize("CET")
    )
    assert (times > "2021-03-01 11:30").to_list() == [True, None, True]
    assert (times == pd.Timestamp("2021-03-01 11:00", tz="UTC")).to_list() == [True, None, False]
    waits = times - "2021-03-01"
    assert waits.type == "duration"
    assert (waits / dt.timedelta(hours=1)).to_list() == [12, None, 48]
    later = times + np.timedelta64(1, "ns")
    assert later.to_pandas()[0] == pd.Timestamp("2021-03-01 12:00:00.000000001", tz="CET")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: wb.Column(["a"]) + 1, r"text \+ int is not defined"),
        (lambda: wb.Column([1]) == "a", "int == text is not defined"),
        (lambda: wb.Column([1]) & 2, "put each comparison in parentheses"),
        (lambda: wb.Column([1, 2]) + wb.Column([1]), "cannot pair 2 rows with 1"),
        (lambda: wb.Column([2]) ** -1, "multiply by 1.0 first"),
        (lambda: bool(wb.Column([1]) > 0), "neither true nor false"),
        (lambda: wb.Column([1]) + object(), "a column cannot hold"),
        (lambda: wb.Column("abc"), "one-dimensional sequence"),
        (lambda: wb.Column([dt.date(2020, 1, 1)]) > "soon", '"soon" is not a datetime'),
        (lambda: wb.Column([pd.Timestamp(0, tz="Europe/Oslo")]) != "-999", "is not a datetime"),
        (lambda: wb.Column([dt.timedelta(1)]) > "9" * 30, "is not a duration"),
        (lambda: wb.Column([dt.date(2020, 1, 1)]) > "2020-01-01T00:00Z", "cannot mix times"),
    ],
)
def test_mistakes_are_explained(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action()


def test_to_numpy_never_changes_a_value():
    assert wb.Column([2**53 + 1, None]).to_numpy().tolist() == [2**53 + 1, None]
    np.testing.assert_array_equal(wb.Column([3, None]).to_numpy(), [3, np.nan])
    view = wb.Column([1.5, 2.5]).to_numpy()
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 0


def test_pickle_and_repr():
    column = pickle.loads(pickle.dumps(wb.Column(["a", None] * 5)))
    assert (
        repr(column) == "Column of text, 10 rows: ['a', None, 'a', None, 'a', None, 'a', None, ...]"
    )


@pytest.mark.parametrize("decimals", [-3, -1, 0, 1, 2, 9])
def test_floats_round_as_in_numpy(decimals):
    values = np.r_[np.arange(-4000, 4000) / 8, np.random.default_rng(0).normal(0, 1e3, 999), np.inf]
    np.testing.assert_array_equal(wb.Column(values).round(decimals), values.round(decimals))


@pytest.mark.parametrize("decimals", [-40, -17, -2, -1, 0, 3])
def test_integers_round_exactly_as_in_python(decimals):
    values = [*range(-260, 260), 2**62 + 1, -(2**62) - 1]
    expected = [round(value, decimals) for value in values]
    assert round(wb.Column([*values, None]), decimals).to_list() == [*expected, None]


def test_rounding_never_spoils_a_large_value():
    assert wb.Column([1.5e300, 2.0**53 + 2]).round(20).to_list() == [1.5e300, 2.0**53 + 2]
    with pytest.raises(wb.errors.IntegerOverflowError, match="9223372036854775807 rounds"):
        wb.Column([2**63 - 1]).round(-1)
    with pytest.raises(wb.errors.InvalidTypeError, match="not text"):
        wb.Column(["1.5"]).round()
