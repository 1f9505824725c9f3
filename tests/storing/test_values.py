import collections
import dataclasses
import datetime as dt
import decimal
import enum
import fractions
import math
import pathlib
import re
import typing
import uuid
import zoneinfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator

import workbench as wb
from workbench.storing import _safetensors, storable

OSLO = zoneinfo.ZoneInfo("Europe/Oslo")

SCALARS = [
    *(None, True, 0, 2**53 + 1, -(10**400), -0.0, 5e-324, math.nan, -math.inf, 1 + 2j),
    *("", "\0\ud800é", b"\0\xff", (), (1, (2.0, [3])), {1, (2,)}, frozenset([2])),
    *({1: "a", None: 2, (1, 2): 3}, {"$type": "python.int", "state": "1"}, {"id": 1}),
    *(collections.OrderedDict(b=1, a=2), range(1, 9, 2), slice(None, 3), pathlib.Path("a/b")),
    *(decimal.Decimal("1.10"), fractions.Fraction(1, 3), uuid.UUID(int=7), float, np.float32),
    *(dt.date(2020, 2, 29), dt.time(1, 2, 3), dt.timedelta(-1, 2, 3)),
    *(dt.datetime(2021, 10, 31, 2, 30, tzinfo=OSLO, fold=1), dt.datetime(1, 1, 1, tzinfo=dt.UTC)),
    *(np.float32(0.1), np.float64("nan"), np.uint64(2**64 - 1), np.True_, np.str_("a")),
    *(np.datetime64("2020-01-01"), np.timedelta64(3, "ms"), np.complex64(1j), np.dtype("<U3")),
    *(pd.NA, pd.NaT, pd.Timestamp("2020-01-01 00:00:00.000000001", tz=OSLO), pd.Timedelta("1ns")),
    *(pd.Period("2020-03", "M"), pd.Interval(0, 1.5)),
]

ARRAYS = [
    np.array(1.5),
    np.zeros((0, 3), np.float32),
    np.arange(24, dtype=np.int16).reshape(2, 3, 4)[:, ::-1, ::2],
    np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    np.array([True, False]),
    np.array([1, 2], ">i4"),
    np.array(["a", "bcd"]),
    np.array([], "U1"),
    np.array(["a", "bcd"], np.dtypes.StringDType()),
    np.array([["a", None], [1, 2.5]], object),
    np.array([["é\0", None, ""]] * 50, object),
    np.array(["\ud800"] * 100, object),
    np.array(["2020-01-01", "NaT"], "M8[s]"),
    np.array([(1, 2.0)], [("a", "i1"), ("b", "f8")]),
]

MIXED = pd.DataFrame(
    {
        "int": [1, 2, 2**62],
        "narrow": np.array([1, 2, 3], np.uint8),
        "float": [0.1, np.nan, -np.inf],
        "bool": [True, False, True],
        "text": ["é", None, ""],
        "nullable": pd.array([1, None, 2**60 + 1], "Int64"),
        "flag": pd.array([True, None, False], "boolean"),
        "size": pd.Categorical(["S", "L", None], ["S", "M", "L"], ordered=True),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "time": pd.to_datetime(["2020-01-01", None, "2021-06-01"]),
        "zoned": pd.to_datetime(["2020-01-01", None, "2021-06-01"]).tz_localize(OSLO),
        "span": pd.to_timedelta([1, None, 3], unit="s"),
        "objects": pd.Series([1, "1", None], dtype=object),
        "money": [decimal.Decimal("1.10"), None, decimal.Decimal(2)],
        "blank": pd.array([None] * 3, "string"),
        7: [7, 8, 9],
    }
)


@pytest.mark.parametrize("value", SCALARS, ids=lambda value: ascii(value)[:30])
def test_a_value_keeps_its_type_and_spelling(value, reloaded):
    found = reloaded(value)
    assert type(found) is type(value)
    assert repr(found) == repr(value) or (isinstance(value, set) and found == value)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
        lambda inner: (
            st.lists(inner)
            | st.tuples(inner, inner)
            | st.dictionaries(st.text("$ref") | st.integers(), inner)
        ),
        max_leaves=8,
    )
)
def test_any_nesting_comes_back(reloaded, value):
    assert repr(reloaded(value)) == repr(value)


@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: f"{array.dtype}{array.shape}")
def test_an_array_keeps_its_dtype_shape_and_order(array, reloaded):
    found = reloaded(array)
    np.testing.assert_array_equal(found, array, strict=True)
    assert found.flags.writeable
    assert found.flags.f_contiguous == array.flags.f_contiguous


@pytest.mark.parametrize(
    "table",
    [
        MIXED,
        MIXED.iloc[:0],
        MIXED[[]],
        MIXED.set_index(["int", "bool"]),
        MIXED.set_index("zoned"),
        MIXED.set_index("size")[["int", "int"]],
    ],
)
def test_pandas_tables_come_back_equal(table, reloaded):
    pd.testing.assert_frame_equal(reloaded(table), table, check_exact=True)


def test_a_series_keeps_its_name_and_index(reloaded):
    series = pd.Series([0.5, 0.25], index=["a", "b"], name=("x", 1))
    pd.testing.assert_series_equal(reloaded(series), series)


@pytest.mark.parametrize("rows", [0, 3])
def test_a_frame_comes_back_with_its_way_to_pandas(rows, reloaded):
    frame = wb.Frame(MIXED).head(rows)
    found = reloaded(frame)
    assert (found.types, found.notes) == (frame.types, frame.notes)
    pd.testing.assert_frame_equal(found.to_pandas(), frame.to_pandas(), check_exact=True)


def test_rows_that_were_filtered_out_are_not_in_the_file(path):
    wb.save(wb.Frame({"name": ["kept", "private"]}).head(1), path)
    assert b"kept" in path.read_bytes()
    assert b"private" not in path.read_bytes()


def test_a_generator_goes_on_where_it_was(reloaded):
    generator = np.random.RandomState(3)
    generator.normal()
    assert reloaded(generator).normal(size=3).tolist() == generator.normal(size=3).tolist()


def test_shared_tensors_stay_shared(reloaded):
    weight = wb.tensor([[1.0, 2.0]], dtype="float32", requires_grad=True)
    first, second, view = reloaded([weight, weight, weight.detach().T])
    assert first is second
    assert (first.requires_grad, view.requires_grad, first.dtype) == (True, False, np.float32)
    assert view.numpy().tolist() == [[1.0], [2.0]]


@storable("tests.Point")
@dataclasses.dataclass(frozen=True, slots=True)
class Point:
    x: int
    tags: list = dataclasses.field(default_factory=list)


@storable("tests.Pair")
class Pair(typing.NamedTuple):
    left: object
    right: object = None


@storable("tests.Side")
class Side(enum.Enum):
    LEFT = "left"


@storable("tests.Estimator", omit=["_cache", "added_later"])
class Estimator(BaseEstimator):
    def __init__(self, depth=1, added_later=5):
        self.depth, self.added_later = depth, added_later

    def _after_load(self):
        self._cache = self.depth * 2


@storable("tests.Custom")
class Custom:
    def __init__(self, text):
        self.pattern = re.compile(text)

    def _to_state(self):
        return {"text": self.pattern.pattern}

    @classmethod
    def _from_state(cls, state):
        return cls(state["text"])


def test_records_come_back_as_their_classes(reloaded):
    value = Pair(Point(1, ["a"]), Side.LEFT)
    assert repr(reloaded(value)) == repr(value)


def test_an_estimator_keeps_what_it_learned_and_takes_defaults_for_new_parameters(reloaded):
    estimator = Estimator(depth=3, added_later=0)
    estimator.coef_, estimator._cache = [1.5], print
    assert vars(reloaded(estimator)) == {"depth": 3, "added_later": 5, "coef_": [1.5], "_cache": 6}


def test_a_class_can_choose_its_state(reloaded):
    assert reloaded(Custom("a+")).pattern.fullmatch("aaa")


def test_a_tag_has_one_owner():
    with pytest.raises(ValueError, match="already belongs"):
        storable("tests.Point")(type("Other", (), {}))


class Subclass(Estimator):
    pass


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (Estimator(depth={"f": [lambda: 0]}), 'function <lambda> at Estimator.depth["f"][0]'),
        (Pair(1, Subclass()), "Subclass at Pair.right"),
        ([Estimator], "the class Estimator at list[0]"),
        (np.ma.array([1]), "numpy.MaskedArray: only pickle"),
        (np.array([object()]), "the object at ndarray"),
    ],
)
def test_what_cannot_be_saved_is_named_and_the_old_file_stays(value, message, path):
    wb.save("before", path)
    with pytest.raises(wb.errors.InvalidTypeError, match=re.escape(message)):
        wb.save(value, path)
    assert wb.load(path) == "before"


def test_cycles_and_endless_nesting_are_refused(path):
    cycle, deep = [], []
    cycle.append(cycle)
    for _ in range(5000):
        deep = [deep]
    with pytest.raises(wb.WorkbenchError, match=r"list\[0\]: it contains itself"):
        wb.save(cycle, path)
    with pytest.raises(wb.WorkbenchError, match="nested too deeply"):
        wb.save(deep, path)
    assert not list(path.parent.iterdir())


def test_more_text_than_a_header_holds_is_kept_in_an_array_and_refused_in_a_list(
    reloaded, monkeypatch
):
    monkeypatch.setattr(_safetensors, "_MOST_HEADER_BYTES", 2000)
    words = [f"word {number}" for number in range(1000)]
    assert reloaded(np.array(words, object)).tolist() == words
    with pytest.raises(wb.WorkbenchError, match="put long lists in arrays"):
        reloaded(words)
