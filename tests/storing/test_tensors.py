import numpy as np
import pytest
import safetensors
import safetensors.numpy

import workbench as wb

NATIVE = {
    "float32": np.arange(6, dtype=np.float32).reshape(2, 3),
    "float64": np.array([np.nan, -0.0, 5e-324, np.inf]),
    "int64": np.array(-(2**63)),
    "bool": np.array([True, False, True]),
    "empty é.0": np.zeros((0, 4), np.float32),
}


def test_the_library_reads_what_we_write(path):
    tensors = {name: wb.tensor(array) for name, array in NATIVE.items()}
    wb.save_tensors(tensors | {"view": tensors["float32"].T, "bytes": np.int8([-128, 127])}, path)
    expected = NATIVE | {"view": NATIVE["float32"].T, "bytes": np.int8([-128, 127])}
    found = safetensors.numpy.load_file(path)
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_we_read_what_the_library_writes(path):
    narrow = {"half": np.float16([1.5, 65504]), "u16": np.uint16([65535]), "i8": np.int8([-128])}
    safetensors.numpy.save_file(NATIVE | narrow, path)
    found = wb.load_tensors(path)
    for name, array in NATIVE.items():
        assert (found[name].numpy().tobytes(), found[name].shape) == (array.tobytes(), array.shape)
    assert all(found[name].numpy().tolist() == array.tolist() for name, array in narrow.items())


def test_weights_go_to_pytorch_and_back(torch, path):
    from safetensors.torch import load_file, save_file

    ours, theirs, rows = wb.nn.Linear(3, 2), torch.nn.Linear(3, 2), torch.ones(1, 3)
    wb.save_tensors(ours.state_dict(), path)
    theirs.load_state_dict(load_file(path))
    expected = ours(wb.tensor(rows.numpy())).numpy()
    np.testing.assert_allclose(theirs(rows).detach(), expected, atol=1e-6)

    save_file(theirs.bfloat16().state_dict(), path)
    ours.load_state_dict(wb.load_tensors(path))
    np.testing.assert_array_equal(ours.weight.numpy(), theirs.weight.detach().float())


def test_tensors_are_the_files_own_pages(path):
    wb.save_tensors({"w": np.zeros(4096)}, path)
    loaded = wb.load_tensors(path)["w"]
    with path.open("r+b") as file:
        file.seek(-8, 2)
        file.write(np.float64(7).tobytes())
    assert loaded.numpy()[-1] == 7


def test_editing_a_tensor_or_saving_over_its_file_leaves_the_other_alone(path):
    wb.save_tensors({"w": np.ones(4096)}, path)
    edited, kept = wb.load_tensors(path)["w"], wb.load_tensors(path)["w"]
    edited.numpy()[:] = 2
    assert wb.load_tensors(path)["w"].numpy().max() == 1
    wb.save_tensors({"w": edited.numpy()[:1]}, path)
    path.unlink()
    assert kept.numpy().sum() == 4096


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"__metadata__": [1]}, 'cannot be named "__metadata__"'),
        ({1: [1]}, "cannot be named 1"),
        ({"w": np.array(["a"])}, 'cannot save "w": a tensor holds numbers'),
        (wb.nn.Linear(1, 1), "tensors must be something like"),
    ],
)
def test_what_is_not_a_named_tensor_is_refused(tensors, message, path):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.save_tensors(tensors, path)
    assert not path.exists()
