import gc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import workbench as wb

SHAPE = (3, 4, 5)
VALUES = np.arange(60.0).reshape(SHAPE)
MASK = VALUES % 3 == 0
s = np.s_
WITH_ARRAYS = [
    *(
        s[[2, 0, -1]],
        s[:, [[1, 1], [3, 0]]],
        s[..., [4]],
        s[[]],
        s[[0, 1], [1, 2]],
        s[1, :, [0, 4]],
    ),
    *(s[:, 1, [0, 4]], s[[[0], [2]], :, [1, 3, 3]], s[None, [1], ::-1, None], s[[0], None, [1]]),
    *(s[:, [0], ..., [1]], s[np.int8(1), np.array([2], "uint8")], MASK, s[..., MASK[0]]),
    *(s[MASK[:, 0, 0], 1:], s[:, MASK[0, :, 0], [1, 2]], VALUES < 0, s[np.array(1)]),
]


@given(arrays.basic_indices(SHAPE, allow_newaxis=True, max_dims=6))
def test_basic_indices_give_numpys_views(key):
    array = VALUES.copy()
    view = wb.tensor(array)[key].numpy()
    np.testing.assert_array_equal(view, array[key], strict=True)
    assert view.size == 0 or np.shares_memory(view, array)


@pytest.mark.parametrize("key", [*WITH_ARRAYS, s[1], s[::-2, 1:3], s[..., None, 2], s[()]])
def test_any_key_reads_writes_and_differentiates_as_in_numpy(key):
    np.testing.assert_array_equal(wb.tensor(VALUES)[key].numpy(), VALUES[key], strict=True)
    new = -np.arange(VALUES[key].size).reshape(VALUES[key].shape)
    found, expected = wb.tensor(VALUES.copy()), VALUES.copy()
    found[key] = expected[key] = new
    np.testing.assert_array_equal(found.numpy(), expected)

    def replace(old, values):
        result = old * 2
        result[key] = values
        return (result * VALUES).sum() + old[key].sum()

    assert wb.gradcheck(replace, VALUES / 60, new / 60)


@given(
    key=arrays.basic_indices(SHAPE, min_dims=1),
    order=st.permutations(range(3)),
    data=st.data(),
)
def test_a_reshape_is_a_view_whenever_numpys_is(key, order, data):
    array = VALUES[key]
    array = array.transpose([axis for axis in order if axis < array.ndim])
    first = data.draw(st.sampled_from([n for n in range(1, 61) if array.size % n == 0]))
    shape = (first, 1, array.size // first)
    found = wb.tensor(array).reshape(shape).numpy()
    np.testing.assert_array_equal(found, array.reshape(shape))
    assert np.shares_memory(found, VALUES) == np.shares_memory(array.reshape(shape), VALUES)


def test_views_outlive_their_parent():
    parent = wb.arange(1_000_000.0).reshape(1000, 1000)
    views = parent[7], parent[5:, ::-1].T, parent.swapaxes(0, 1)[None].squeeze(), parent.ravel()
    arrays = [view.numpy() for view in views]
    del parent, views
    gc.collect()
    wb.ones(1_000_000)
    assert [array.flat[1] for array in arrays] == [7001, 6999, 1000, 1]


def test_gathering_and_scattering():
    t, order = wb.tensor(VALUES), np.argsort(-VALUES % 7, axis=1)
    np.testing.assert_array_equal(t.take([[59, -2]]), VALUES.take([[59, -2]]))
    np.testing.assert_array_equal(t.take([1.0, 1.0], axis=-1), VALUES.take([1, 1], axis=-1))
    np.testing.assert_array_equal(t.take_along_axis(order, 1), np.take_along_axis(VALUES, order, 1))
    expected = VALUES.copy()
    np.add.at(expected, s[:, [3, 0, -1]], VALUES[0, :3])
    np.testing.assert_array_equal(t.scatter_add([3, 0, -1], VALUES[0, :3], axis=1), expected)
    assert wb.zeros(2, dtype="int64").scatter_add([1, 1], 2**60 + 1).tolist() == [0, 2**61 + 2]


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_joining_and_padding(axis):
    parts = [VALUES, VALUES[::-1].astype("int8"), MASK]
    for name in ("concatenate", "stack"):
        found = getattr(wb, name)(map(wb.tensor, parts), axis)
        np.testing.assert_array_equal(found.numpy(), getattr(np, name)(parts, axis), strict=True)
    for widths in (1, (0, 2), [(1, 0), (0, 0), (2, 3)]):
        found = wb.pad(VALUES, widths, constant_values=-1)
        np.testing.assert_array_equal(found.numpy(), np.pad(VALUES, widths, constant_values=-1))
    assert wb.concatenate([wb.ones(1)] * 100).sum().item() == 100


@pytest.mark.parametrize(
    ("action", "kind", "message"),
    [
        (lambda t: t[3], IndexError, "index 3 is outside an axis of length 3"),
        (lambda t: t[:, [0, -5]], IndexError, "index -5 is outside -4 to 3"),
        (lambda t: t[:0][[0]], IndexError, "there is no index 0 of an empty axis"),
        (lambda t: t[0, 0, 0, 0], IndexError, "too few axes for 4 indices"),
        (lambda t: t[..., 0, ...], IndexError, "only one ellipsis"),
        (lambda t: t[MASK[0]], IndexError, r"a mask of shape \(4, 5\) does not fit"),
        (lambda t: t[[0, 1], [0, 1, 2]], ValueError, "cannot index by"),
        (lambda t: t[::0], ValueError, "step cannot be zero"),
        (lambda t: t[0.5], TypeError, "an index must be integers"),
        (lambda t: t[True], TypeError, "an index must be integers"),
        (lambda t: t["a"], TypeError, "numbers or booleans"),
        (lambda t: t.take([0.5]), ValueError, "an index must be a whole number, not 0.5"),
        (lambda t: t.take([np.nan]), ValueError, "an index must be a whole number"),
        (lambda t: t.take([True]), TypeError, "a mask goes in square brackets"),
        (lambda t: t.take_along_axis([0]), ValueError, "need 3 axes"),
        (lambda t: wb.concatenate([t, t[0]]), ValueError, "cannot join"),
        (lambda t: wb.concatenate([]), ValueError, "at least one tensor"),
        (lambda t: wb.concatenate(3), TypeError, "a list of tensors"),
        (lambda t: wb.stack([t, t[1:]]), ValueError, "cannot stack"),
        (lambda t: wb.pad(t, -1), ValueError, "a width must be at least 0"),
        (lambda t: wb.pad(t, [1, 2, 3]), ValueError, "is no padding"),
    ],
)
def test_mistakes_are_explained(action, kind, message):
    with pytest.raises(kind, match=message) as caught:
        action(wb.tensor(VALUES))
    assert isinstance(caught.value, wb.WorkbenchError)
