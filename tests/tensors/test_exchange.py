import gc

import numpy as np
import pytest

import workbench as wb


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int8", "bool"])
def test_dlpack_shares_strided_memory_both_ways(dtype):
    array = np.arange(12).reshape(3, 4).astype(dtype)[:, 1::2].T
    back = np.from_dlpack(wb.from_dlpack(array))
    assert np.shares_memory(back, array)
    np.testing.assert_array_equal(back, array, strict=True)


def test_an_export_keeps_the_memory_alive():
    exported = np.from_dlpack(wb.arange(500_000.0)[::2])
    gc.collect()
    wb.ones(500_000)
    assert exported[-1] == 499_998
    assert wb.ones(1).__dlpack_device__() == (1, 0)
    with pytest.raises(TypeError, match="cannot take list by DLPack"):
        wb.from_dlpack([1])


def test_pytorch_shares_memory_both_ways(torch):
    ours, theirs = wb.zeros((2, 3), dtype="float32"), torch.zeros(2, 3)
    torch.from_dlpack(ours.T)[2, 1] = 5
    wb.from_dlpack(theirs.T)[2, 1] = 7
    assert (ours[1, 2].item(), theirs[1, 2].item()) == (5, 7)


def test_numpys_functions_stay_in_the_core_where_tensors_have_them():
    array = np.arange(6.0).reshape(2, 3)
    for function in [
        lambda v: np.abs(np.negative(np.exp(v))) - np.rint(array),
        lambda v: array < v + 1,
        lambda v: np.var(v, axis=0, ddof=1),
        lambda v: np.concatenate([array, v], axis=1),
        lambda v: np.reshape(np.transpose(v), (6,)),
    ]:
        found = function(wb.tensor(array))
        assert isinstance(found, wb.Tensor)
        np.testing.assert_allclose(found.numpy(), function(array), strict=True)


def test_the_others_see_arrays_but_never_drop_a_gradient():
    plain, recorded = (wb.tensor([3.0, 1.0], requires_grad=flag) for flag in (False, True))
    for function in (
        np.cumsum,
        np.log2,
        np.add.reduce,
        lambda v: np.sum(v, dtype="float32"),
        lambda v: np.vstack([v, v]),
    ):
        np.testing.assert_array_equal(function(plain), function(plain.numpy()), strict=True)
        with pytest.raises(wb.errors.GradientError, match="would drop this tensor's gradient"):
            function(recorded)
    assert np.allclose(recorded, plain)
    assert np.argsort(recorded).tolist() == [1, 0]
    total = np.ones(2)
    total += plain
    assert total.tolist() == [4, 2]


def test_a_reversed_view_is_exported_as_a_copy_unless_that_is_forbidden():
    view = wb.arange(6.0).reshape(2, 3)[:, ::-1]
    assert min(np.from_dlpack(view).strides) > 0
    assert np.from_dlpack(view).tolist() == view.tolist()
    assert np.shares_memory(np.from_dlpack(view, copy=False), view.numpy())


def test_pytorch_survives_a_reversed_view(torch):
    for take in (torch.from_dlpack, torch.as_tensor):
        assert take(wb.arange(3.0)[::-1]).tolist() == [2, 1, 0]


def test_a_frame_gives_its_values_and_not_its_names():
    frame = wb.Frame({"0": [5, 6], "1": [True, False]})
    assert wb.tensor(frame, dtype="float32").tolist() == [[5, 1], [6, 0]]
