import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import kernels as wk


def scale(x: wk.Field[wk.vec3], by: wk.f32, out: wk.Field[wk.vec3]):
    for i in range(len(x)):
        out[i] = by * x[i]


SCALE = wk.kernel(scale)
LAYOUTS = {
    "aos": lambda a: wk.field(a, wk.vec3, layout="aos"),
    "soa": lambda a: wk.field(a, wk.vec3, layout="soa"),
    "array": lambda a: a,
    "fortran": np.asfortranarray,
    "backwards": lambda a: np.repeat(a[::-1, ::-1], 2, axis=0)[::-2, ::-1],
    "tensor": wb.tensor,
    "transposed tensor": lambda a: wb.tensor(a.T.copy()).T,
}


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 70])
def test_one_compiled_kernel_serves_every_layout_in_place(count, mode):
    kernel, values = wk.kernel(mode=mode)(scale), np.random.default_rng(0).random((count, 3), "f")
    for source in LAYOUTS.values():
        for target in LAYOUTS.values():
            out = target(np.zeros_like(values))
            kernel(source(values.copy()), 2, out)
            np.testing.assert_array_equal(np.asarray(out), 2 * values)
    assert len(kernel._variants) == 1


def test_nothing_is_written_past_the_last_element(mode):
    room = np.full((3, 40), -1, "float32")
    wk.kernel(mode=mode)(scale)(np.ones((11, 3), "float32"), 2, room.T[9:20])
    assert (room[:, 9:20] == 2).all()
    assert (room == -1).sum() == 3 * 29


@pytest.mark.parametrize("layout", ["aos", "soa"])
def test_fields_have_any_rank(layout, mode):
    def blur(x: wk.Field[wk.mat2, 3], out: wk.Field[wk.mat2]):
        for i in range(x.shape[0]):
            for j in range(x.shape[1]):
                for k in range(1, x.shape[2] - 1):
                    out[i, j][k] = x[i, j, k - 1] + x[i][j][k + 1].T

    x = np.random.default_rng(0).random((5, 3, 21, 2, 2), "float32")
    expected, out = np.zeros_like(x), wk.zeros(x.shape[:3], wk.mat2, layout=layout)
    blur(x, expected)
    wk.kernel(mode=mode)(blur)(wk.field(x, wk.mat2, layout=layout), out)
    np.testing.assert_array_equal(out.numpy(), expected)


def test_a_vector_of_integers_is_an_index():
    @wk.kernel
    def at(grid: wk.Field[wk.f32], cell: wk.vector(2, wk.i32)) -> wk.f32:
        return grid[cell + 1]

    assert at(np.arange(12).reshape(3, 4), [1, 2]).item() == 11


def test_a_field_shares_memory_unless_it_must_convert():
    array = np.zeros((4, 3), "float32")
    shared = [wk.field(array, wk.vec3), wk.field(array, wk.vec3, layout="aos"), wk.field(array)]
    shared += [wk.field(wb.tensor(array), wk.vec3), wk.field(array.T, wk.vec4, layout="soa")]
    assert all(np.shares_memory(each.numpy(), array) for each in shared)
    copied = [wk.field(array, wk.vec3, layout="soa"), wk.field(array, wk.f64)]
    assert not any(np.shares_memory(each.numpy(), array) for each in copied)
    assert copied[0].numpy().T.flags.c_contiguous
    assert wk.field(array[::2], wk.vec3).layout == "strided"
    assert [wk.field(data).element for data in ([1], [True], np.float16([1]))] == [
        wk.i64,
        wk.i64,
        wk.f64,
    ]


@pytest.mark.parametrize("dtype", ["float64", "float16", "int64", "uint8", "int16", "bool", ">f4"])
def test_other_dtypes_are_converted_as_they_are_read(dtype, mode):
    values, out = (np.arange(60).reshape(20, 3) % 5).astype(dtype), wk.zeros(20, wk.vec3)
    wk.kernel(mode=mode)(scale)(values, 0.5, out)
    np.testing.assert_array_equal(out.numpy(), values.astype("float32") / 2)


def test_columns_are_joined_without_a_copy(mode):
    frame = wb.Frame(
        {"a": np.arange(30.0), "b": np.arange(30), "name": ["x"] * 30, "c": [True] * 30}
    )
    view, out = wk.columns(frame, ["b", "a", "c"]), wk.zeros(30, wk.vec3)
    assert np.shares_memory(view._parts[1], frame["a"].to_numpy())
    wk.kernel(mode=mode)(scale)(view, 2, out)
    assert out.numpy()[7].tolist() == [14, 14, 2]
    for table in (frame.drop(["name"]), frame.drop(["name"]).to_pandas()):
        wk.kernel(mode=mode)(scale)(table, 3, out)
        assert out.numpy()[7].tolist() == [21, 21, 3]


@wk.kernel
def slower(distance: wk.Field[wk.f64], time: wk.Field[wk.f64]) -> wk.Field[wk.f64]:
    out = wk.zeros(len(distance), wk.f64)
    for i in range(len(distance)):
        out[i] = distance[i] / time[i] if time[i] >= 0 else -1
    return out


def test_a_column_is_missing_where_an_input_is_or_the_result_is_nan():
    frame = wb.Frame({"distance": [6, None, 6, 0, 1], "time": [2.0, 2, None, 0, 0]})
    given = frame["distance"], frame["time"]
    assert frame.assign(v=slower.column(*given))["v"].to_list() == [3, None, None, None, np.inf]
    assert slower.column(*given, missing="nan").to_list() == [3, None, -1, None, np.inf]
    assert slower.column(pd.Series([6, 6]), pd.Series([None, 3], dtype="Int64")).to_list() == [
        None,
        2,
    ]
    assert slower.column(frame.head(0)["time"], frame.head(0)["time"]).to_list() == []


def test_a_column_of_integers_keeps_them_exact():
    @wk.kernel
    def following(n: wk.Field[wk.i64]) -> wk.Field[wk.i64]:
        out = wk.zeros(len(n), wk.i64)
        for i in range(len(n)):
            out[i] = n[i] + 1
        return out

    assert following.column(wb.Column([2**53, 2**62])).to_list() == [2**53 + 1, 2**62 + 1]
    with pytest.raises(TypeError, match="fill any gaps"):
        following.column(wb.Column([1, None]))


def test_fields_of_any_size_can_be_made_and_returned():
    @wk.kernel
    def table(x: wk.Field[wk.f32], width: int):
        out, spare = wk.zeros((len(x) - 1, width), wk.vector(2, wk.i32)), wk.zeros(len(x))
        for i in range(len(x)):
            spare[i] = 2 * x[i]
        out[0, 0] = int(spare[-1])
        return out, spare[1]

    out, second = table([1, 2, 3], 1)
    assert (out.tolist(), second.item()) == ([[[6, 6]], [[0, 0]]], 4)
    with pytest.raises(ValueError, match=r"cannot have the shape \(2, -1\)\n  line"):
        table([1, 2, 3], -1)
    with pytest.raises(MemoryError):
        table([1, 2, 3], 2**60)


def test_a_local_field_that_cannot_be_made_is_an_error():
    @wk.kernel
    def roomy(rows: int, columns: int) -> wk.f32:
        spare = wk.zeros((rows, columns))
        return spare[0, 0]

    assert roomy(1, 1).item() == 0
    for shape, error in (
        ((-1, 1), ValueError),
        ((2**40, 2**40), MemoryError),
        ((2**45, 1), MemoryError),
    ):
        with pytest.raises(error):
            roomy(*shape)


def test_one_field_may_be_given_twice_but_two_may_not_overlap():
    def shift(x: wk.Field[wk.f32], out: wk.Field[wk.f32]):
        for i in range(1, len(x)):
            out[i] = x[i - 1] + 1

    kernel, x = wk.kernel(shift), np.zeros(100_000, "float32")
    kernel(x, x)
    np.testing.assert_array_equal(x, np.arange(100_000))
    kernel(x[::2], x[1::2])
    assert x[:6].tolist() == [0, 1, 2, 1, 4, 3]
    with pytest.raises(ValueError, match="x and out overlap in memory"):
        kernel(x[1:], x[:-1])


ONES = np.ones((2, 3), "float32")
FRAME = wb.Frame({"a": [1.0, 2], "t": ["x", "y"], "big": [2**60 + 1, None]})


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: SCALE(ONES, 1), "missing a required argument: 'out'"),
        (lambda: SCALE(ONES.T, 1, ONES), r"x must have a shape such as \(n, 3\) to hold vec3"),
        (lambda: SCALE(ONES, [1, 2], ONES), "by must be f32"),
        (lambda: SCALE(ONES, "1", ONES), "by must hold numbers"),
        (lambda: SCALE(None, 1, ONES), "x must hold numbers"),
        (lambda: SCALE([[1], [1, 2]], 1, ONES), "not an array of numbers"),
        (lambda: SCALE(np.ma.masked_equal(ONES, 1), 1, ONES), "masked"),
        (lambda: SCALE(ONES, 1, ONES.tolist()), "read-only or had to be converted"),
        (lambda: SCALE(ONES, 1, np.broadcast_to(ONES[0], (2, 3))), "read-only"),
        (lambda: SCALE(ONES, 1, wk.columns(FRAME, ["a"] * 3)), "read-only"),
        (lambda: SCALE(ONES, 1, ONES.astype(float)), "writes float32 to out, which holds float64"),
        (lambda: SCALE(wk.columns(FRAME, "a"), 1, ONES), "is given 1 column"),
        (lambda: SCALE.column(ONES, 1, ONES.copy()), "to make a column, return one field"),
        (lambda: slower.column([1.0], FRAME["a"]), "time has 2 rows and the result 1"),
        (lambda: wk.columns(FRAME, ["t"]), '"t" holds text'),
        (lambda: wk.columns(FRAME, ["big"]), "too large for a float"),
        (lambda: wk.columns(FRAME, ["b"]), 'no column "b"'),
        (lambda: wk.columns(FRAME, []), "at least one column"),
        (lambda: wk.field([1.5], wk.i32), "1.5 is not a value of int32"),
        (lambda: wk.field([2**31], wk.i32), "is not a value of int32"),
        (lambda: wk.field(ONES, layout="rows"), 'layout must be "aos" or "soa"'),
        (lambda: wk.zeros(-1), "at least 0"),
        (lambda: wk.zeros(2**60), "too large"),
    ],
)
def test_unfit_data_is_refused(attempt, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        attempt()
